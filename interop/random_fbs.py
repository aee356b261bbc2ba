"""Random `.fbs` schemas."""

from random import Random

from kinds import (
    BOOL,
    FLOATS,
    STRING,
    Field,
    Kind,
    Sampler,
    Schema,
    Value,
    array,
    blob,
    integer,
    maybe,
    member,
    nothing,
    record,
    recursive,
    several,
    sorted_by,
)

# Not every peer has every part of the language, so the schemas take turns at these.
FEATURE_SETS = [
    frozenset({"key", "bit flags", "array", "union tags", "union of any type", "union vector"}),
    frozenset({"key", "bit flags", "array", "union tags"}),
    frozenset({"union of any type"}),
    frozenset[str](),
]

WIDTHS = {"byte": 8, "short": 16, "int": 32, "long": 64}
UNSIGNED = [integer(f"u{name}", bits, signed=False) for name, bits in WIDTHS.items()]
INTEGERS = [integer(name, bits, signed=True) for name, bits in WIDTHS.items()] + UNSIGNED


def unless_default(name: str, kind: Kind, default: Value) -> Sampler:
    """A scalar, which Protobuf holds only if it differs from its default."""

    def sample(random: Random, depth: int) -> Value:
        value = kind.sample(random, depth)
        return Value(
            {name: value.flatc}, {} if float_or_int(value) == float_or_int(default) else {name: value.proto}
        )

    return sample


def float_or_int(value: Value) -> object:
    """The number that ProtoJSON may have quoted."""
    quoted = isinstance(value.proto, str) and value.proto.lstrip("-").isdigit()
    return int(value.proto) if quoted else value.proto


def attributes(*names: str) -> str:
    return f" ({', '.join(names)})" if names else ""


class Generator:
    def __init__(self, random: Random, features: frozenset[str]) -> None:
        self.random, self.features = random, features
        self.lines: list[str] = []
        self.scalars = [BOOL, *INTEGERS, *FLOATS]
        self.structs: list[Kind] = []
        self.tables: list[Kind] = []
        self.keys: dict[str, str] = {}
        self.unions: list[Kind] = []

    def declare(self, head: str, parts: list[str]) -> None:
        self.lines += [f"{head} {{", *(f"  {part}" for part in parts), "}"]

    def enum(self, name: str) -> None:
        base = self.random.choice(INTEGERS)
        others = {base.sample(self.random, 0).flatc for _ in range(3)}
        # flatc's Rust does not compile with the lowest or highest 64-bit numbers.
        numbers = sorted({0, 1} | {number for number in others if abs(number) < 2**62})
        values = [Value(f"V{index}", number) for index, number in enumerate(numbers)]
        self.declare(f"enum {name}: {base.name}", [f"{value.flatc} = {value.proto}," for value in values])
        self.scalars += [Kind(name, lambda random, _: random.choice(values))] * 2

    def flags(self, name: str) -> None:
        bits = sorted(self.random.sample(range(8), 3))
        base = self.random.choice(UNSIGNED)
        self.declare(f"enum {name}: {base.name} (bit_flags)", [f"B{bit} = {bit}," for bit in bits])

        def sample(random: Random, _: int) -> Value:
            chosen = random.sample(bits, random.randint(1, 3))
            return Value(" ".join(f"B{bit}" for bit in chosen), sum(1 << bit for bit in chosen))

        self.scalars.append(Kind(name, sample))

    def struct(self, name: str) -> None:
        fields = [self.struct_field(f"m{index}") for index in range(self.random.randint(1, 5))]
        # Not 32: flatc's C++ clears at most 15 bytes of a struct's padding, so its echo would vary.
        aligned = attributes("force_align: 16") if self.random.random() < 0.4 else ""
        self.declare(f"struct {name}{aligned}", [field.declaration for field in fields])
        self.structs.append(record(name, fields))

    def struct_field(self, name: str) -> Field:
        kind = self.random.choice(self.scalars + self.structs * 3)
        if "array" in self.features and self.random.random() < 0.25:
            count = self.random.randint(1, 5)
            elements = member(name, lambda random, _: array([kind.sample(random, 0) for _ in range(count)]))
            return Field(f"{name}: [{kind.name}:{count}];", elements)
        sample = (
            member(name, kind.sample) if kind in self.structs else unless_default(name, kind, Value(0, 0))
        )
        return Field(f"{name}: {kind.name};", sample)

    def union(self, name: str) -> None:
        kinds = list(self.tables)
        if "union of any type" in self.features:
            kinds += [*self.structs, STRING]
        members = {f"As{kind.name}": kind for kind in self.random.sample(kinds, min(len(kinds), 3))}
        tags = [""] * len(members)
        if "union tags" in self.features:
            tags = [f" = {tag}" for tag in sorted(self.random.sample(range(1, 256), len(members)))]
        parts = [
            f"{alias}: {kind.name}{tag}," for (alias, kind), tag in zip(members.items(), tags, strict=True)
        ]
        self.declare(f"union {name}", parts)

        def sample(random: Random, depth: int) -> Value:
            alias = random.choice(list(members))
            value = members[alias].sample(random, depth)
            return Value({"type": alias, "value": value.flatc}, {alias: value.proto})

        self.unions.append(Kind(name, sample))

    def table(self, name: str, width: int) -> None:
        fields: list[Field] = []
        kind = record(name, fields)
        makers = (
            [self.scalar] * 4 + [self.object, self.vector] * 3 + [self.optional, self.bytes, self.deprecated]
        )
        if self.unions:
            makers += [self.union_field] * 2
        fields += [self.random.choice(makers)(f"f{index}") for index in range(width)]
        if self.random.random() < 0.3:
            fields.append(Field(f"next: {name};", maybe(recursive(member("next", kind.sample)))))
        if "key" in self.features and self.random.random() < 0.7:
            key = self.random.choice([*INTEGERS, STRING, STRING])
            sample = member("id", key.sample) if key is STRING else unless_default("id", key, Value(0, 0))
            fields.insert(self.random.randint(0, width), Field(f"id: {key.name} (key);", sample))
            self.keys[name] = "id"
        self.declare(f"table {name}", [field.declaration for field in fields])
        self.tables.append(kind)

    def scalar(self, name: str) -> Field:
        kind = self.random.choice(self.scalars)
        default = kind.sample(self.random, 0)
        if kind in FLOATS:
            default = Value(*[self.random.randint(-2, 2) / 2] * 2)
        # flatc's .bfbs cannot hold a default of 2^63, nor its Rust several flags or -2^63.
        while " " in str(default.flatc) or (isinstance(default.flatc, int) and abs(default.flatc) >= 2**63):
            default = kind.sample(self.random, 0)
        text = str(default.flatc).lower() if kind is BOOL else default.flatc
        return Field(f"{name}: {kind.name} = {text};", maybe(unless_default(name, kind, default)))

    def optional(self, name: str) -> Field:
        kind = self.random.choice(self.scalars)
        return Field(f"{name}: {kind.name} = null;", maybe(member(name, kind.sample)))

    def object(self, name: str) -> Field:
        kind = self.random.choice([STRING, *self.structs, *self.tables])
        if self.random.random() < 0.2:
            return Field(f"{name}: {kind.name} (required);", member(name, kind.sample))
        return Field(f"{name}: {kind.name};", maybe(member(name, kind.sample)))

    def bytes(self, name: str) -> Field:
        kind = self.random.choice([blob("[ubyte]"), blob("[byte]", signed=True)])
        return Field(f"{name}: {kind.name}{self.vector_alignment()};", maybe(member(name, kind.sample)))

    def vector(self, name: str) -> Field:
        numbers = [kind for kind in self.scalars if not kind.name.endswith("byte")]
        kind = self.random.choice(self.random.choice([numbers, self.structs, [STRING, *self.tables]]))

        def sample(random: Random, depth: int) -> Value:
            values = several(kind, random, depth)
            if kind.name not in self.keys:
                return array(values)
            # Whoever writes the FlatBuffer must sort it.
            ordered = array(sorted_by(self.keys[kind.name], values))
            return Value(random.sample(ordered.flatc, len(ordered.flatc)), ordered.proto)

        aligned = self.vector_alignment() if kind in numbers else ""
        return Field(f"{name}: [{kind.name}]{aligned};", maybe(member(name, sample)))

    def vector_alignment(self) -> str:
        alignment = self.random.choice([8, 16, 32])
        return attributes(f"force_align: {alignment}") if self.random.random() < 0.3 else ""

    def union_field(self, name: str) -> Field:
        kind = self.random.choice(self.unions)
        many = "union vector" in self.features and self.random.random() < 0.5

        def sample(random: Random, depth: int) -> Value:
            chosen = array(several(kind, random, depth)) if many else kind.sample(random, depth)
            types, values = (
                [each[part] for each in chosen.flatc] if many else chosen.flatc[part]
                for part in ("type", "value")
            )
            return Value({f"{name}_type": types, name: values}, {name: chosen.proto})

        return Field(f"{name}: [{kind.name}];" if many else f"{name}: {kind.name};", maybe(sample))

    def deprecated(self, name: str) -> Field:
        return Field(f"{name}: {self.random.choice(INTEGERS).name} (deprecated);", nothing)


def generate(namespace: str, random: Random, features: frozenset[str]) -> Schema:
    generator = Generator(random, features)
    generator.lines.append(f"namespace {namespace};")
    for index in range(2):
        generator.enum(f"E{index}")
    if "bit flags" in features:
        generator.flags("Flags")
    for index in range(2):
        generator.struct(f"S{index}")
    for index in range(3):
        generator.table(f"Table{index}", random.randint(0, 7))
        if index > 0:
            generator.union(f"U{index}")
    generator.table("Root", 20)
    generator.lines.append("root_type Root;")
    if random.random() < 0.5:
        generator.lines.append('file_identifier "RAND";')
    return Schema("\n".join(generator.lines) + "\n", generator.tables[-1])
