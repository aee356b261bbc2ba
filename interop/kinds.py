"""Random values, each in flatc's JSON and in ProtoJSON, so that both official tools can encode it.

This and the two schema generators restate docs/mapping.md, and share no code with triwire.
"""

import base64
import math
import struct
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from random import Random
from typing import Any, NamedTuple


class Value(NamedTuple):
    flatc: Any
    proto: Any


# Takes how many more levels a recursive type may use.
Sampler = Callable[[Random, int], Value]


@dataclass(frozen=True)
class Kind:
    """A type, by its name in the schema."""

    name: str
    sample: Sampler


@dataclass(frozen=True)
class Field:
    """A field, whose values are the members that it adds to its object."""

    declaration: str
    sample: Sampler


@dataclass(frozen=True)
class Schema:
    text: str
    root: Kind


def integer(name: str, bits: int, *, signed: bool) -> Kind:
    low, high = (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) if signed else (0, 2**bits - 1)

    def sample(random: Random, _: int) -> Value:
        # Any length is as likely as any other, since varints go wrong where theirs changes.
        sized = random.getrandbits(random.randint(1, bits - signed))
        number = random.choice([0, low, high, sized, sized, sized, -sized if signed else sized])
        return Value(number, str(number) if bits == 64 else number)

    return Kind(name, sample)


def floating(name: str, layout: str) -> Kind:
    def sample(random: Random, _: int) -> Value:
        (any_bits,) = struct.unpack(layout, random.randbytes(struct.calcsize(layout)))
        # Not -0.0, which flatc drops.
        number = random.choice(
            [0.0, math.inf, -math.inf, math.nan, *[any_bits, random.randint(-99, 99) / 8] * 6]
        )
        special = {"inf": "Infinity", "-inf": "-Infinity", "nan": "NaN"}.get(str(number))
        return Value(str(number), special) if special else Value(number, number)

    return Kind(name, sample)


def length(random: Random) -> int:
    """Never 0: the C++ object API cannot tell an empty string or vector from none."""
    return random.choice([1, 1, 2, 3, 4, random.randint(5, 40), random.randint(5, 200)])


def same(value: Any) -> Value:
    return Value(value, value)


def sample_text(random: Random, _: int) -> Value:
    letters = random.choice(["abcxyz 0189", 'a"\\/\n\t\0\x7f', "aéжあ\uffff😀"])
    return same("".join(random.choices(letters, k=length(random))))


def blob(name: str, *, signed: bool = False) -> Kind:
    def sample(random: Random, _: int) -> Value:
        data = random.randbytes(length(random))
        return Value(list(memoryview(data).cast("b") if signed else data), base64.b64encode(data).decode())

    return Kind(name, sample)


BOOL = Kind("bool", lambda random, _: same(random.random() < 0.5))
FLOATS = [floating("float", "<f"), floating("double", "<d")]
STRING = Kind("string", sample_text)


def several(kind: Kind, random: Random, depth: int) -> list[Value]:
    """The elements of a vector: many if they are simple, and few if they are objects."""
    first = kind.sample(random, depth)
    count = random.randint(1, 3) if isinstance(first.flatc, dict) else length(random)
    return [first, *(kind.sample(random, depth) for _ in range(count - 1))]


def array(values: list[Value]) -> Value:
    return Value([value.flatc for value in values], [value.proto for value in values])


def sorted_by(key: str, values: list[Value]) -> list[Value]:
    """One object for each key, in order. Python orders strings as their UTF-8 is ordered."""
    by_key = {value.flatc[key]: value for value in values}
    return [by_key[key] for key in sorted(by_key)]


def member(name: str, sample: Sampler) -> Sampler:
    return lambda random, depth: Value(*({name: side} for side in sample(random, depth)))


def nothing(_random: Random, _depth: int) -> Value:
    return Value({}, {})


def maybe(sample: Sampler) -> Sampler:
    return lambda random, depth: (sample if random.random() < 0.75 else nothing)(random, depth)


def recursive(sample: Sampler) -> Sampler:
    return lambda random, depth: sample(random, depth - 1) if depth > 0 else nothing(random, depth)


def merged(values: Iterable[Value]) -> Value:
    whole = Value({}, {})
    for value in values:
        whole.flatc.update(value.flatc)
        whole.proto.update(value.proto)
    return whole


def record(name: str, fields: list[Field]) -> Kind:
    """Later additions to `fields` count, so that a type can hold itself."""
    return Kind(name, lambda random, depth: merged(field.sample(random, depth) for field in fields))
