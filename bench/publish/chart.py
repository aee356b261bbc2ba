"""Draws docs/speed.svg."""

import math
from statistics import geometric_mean

from results import Operation, ratios


def chart(operations: dict[str, Operation]) -> str:
    """Gives an SVG with a row for each operation, on a logarithmic scale."""
    left, octave, pitch, top = 200, 120, 30, 50
    bottom = top + pitch * len(operations)

    def x(ratio: float) -> int:
        return round(left + octave * (math.log2(ratio) + 1.25))

    def text(at: int, y: int, anchor: str, content: str) -> str:
        return f'<text x="{at}" y="{y}" text-anchor="{anchor}">{content}</text>'

    parts = ['<rect width="100%" height="100%" fill="#fff"/>']
    legend = "Speed against the fastest peer. Each dot is a data set, and the bar is their geometric mean."
    parts.append(text(16, 26, "start", legend))
    for ratio in (0.5, 1, 2, 4, 8):
        colour = "#444" if ratio == 1 else "#ddd"
        parts.append(f'<path d="M{x(ratio)} {top - 5}V{bottom}" stroke="{colour}"/>')
        parts.append(text(x(ratio), bottom + 18, "middle", f"{ratio}x"))
    for position, (title, operation) in enumerate(operations.items()):
        y, own = top + pitch * position + 12, ratios(operation).values()
        parts += [
            text(16, y + 4, "start", title),
            text(x(8) + 60, y + 4, "end", f"{geometric_mean(own):.1f}x"),
        ]
        for ratio in own:
            colour = "#2b6cb0" if ratio >= 1 else "#c53030"
            parts.append(f'<circle cx="{x(ratio)}" cy="{y}" r="4" fill="{colour}" opacity="0.55"/>')
        parts.append(f'<path d="M{x(geometric_mean(own))} {y - 10}v20" stroke="#111" stroke-width="3"/>')
    size = f'width="{x(8) + 76}" height="{bottom + 32}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    return "\n".join([opening, *parts, "</svg>\n"])
