"""Random `.proto` schemas."""

from random import Random

from kinds import (
    BOOL,
    FLOATS,
    STRING,
    Field,
    Kind,
    Schema,
    Value,
    array,
    blob,
    integer,
    maybe,
    member,
    merged,
    record,
    recursive,
    same,
    several,
    sorted_by,
)

# A map becomes a vector with a `key`, which not every peer has.
FEATURE_SETS = [
    frozenset({"proto2", "key"}),
    frozenset({"proto3", "key"}),
    frozenset({"editions", "key"}),
    frozenset({"proto2"}),
    frozenset({"proto3"}),
]

INTEGERS = [
    integer(f"{name}{bits}", bits, signed=name in ("int", "sint", "sfixed"))
    for name in ("int", "uint", "sint", "fixed", "sfixed")
    for bits in (32, 64)
]
BYTES = blob("bytes")
HEADS = {"proto2": 'syntax = "proto2";', "proto3": 'syntax = "proto3";', "editions": 'edition = "2023";'}
# The first field number that has no slot of its own.
FAR = 1024


def varint(number: int) -> list[int]:
    return [number] if number < 128 else [number & 127 | 128, *varint(number >> 7)]


class Generator:
    def __init__(self, random: Random, features: frozenset[str]) -> None:
        self.random, self.features = random, features
        (self.syntax,) = features & HEADS.keys()
        self.explicit = "" if self.syntax == "editions" else "optional "
        self.lines = [HEADS[self.syntax]]
        self.scalars = [BOOL, *INTEGERS, *FLOATS]
        self.messages: list[Kind] = []
        self.numbers: list[int] = []

    def declare(self, head: str, parts: list[str]) -> None:
        self.lines += [f"{head} {{", *(f"  {part}" for part in parts), "}"]

    def enum(self, name: str) -> None:
        numbers = dict.fromkeys([0, *(INTEGERS[0].sample(self.random, 0).flatc for _ in range(4))])
        names = [f"{name}_V{index}" for index in range(len(numbers))]
        self.declare(
            f"enum {name}", [f"{name} = {number};" for name, number in zip(names, numbers, strict=True)]
        )
        self.scalars += [Kind(name, lambda random, _: same(random.choice(names)))] * 2

    def message(self, name: str, width: int) -> None:
        # In no order, with gaps, and with tags of one and of two bytes.
        self.numbers = self.random.sample(range(1, 4 * width + 3), 3 * width + 1)
        fields: list[Field] = []
        kind = record(name, fields)
        makers = [self.optional, self.plain, self.repeated] * 3 + [self.oneof, self.group]
        if "key" in self.features:
            makers += [self.map] * 2
        fields += [self.random.choice(makers)(f"f{index}") for index in range(width)]
        if self.random.random() < 0.3:
            declaration = f"{self.explicit}{name} next = {self.numbers.pop()};"
            fields.append(Field(declaration, maybe(recursive(member("next", kind.sample)))))
        if self.random.random() < 0.1:
            fields.append(self.far("far"))
        self.declare(f"message {name}", [field.declaration for field in fields])
        self.messages.append(kind)

    def any_kind(self) -> Kind:
        return self.random.choice(
            self.random.choice([self.scalars, self.scalars, [STRING, BYTES, *self.messages]])
        )

    def field(self, label: str, kind: Kind, name: str, option: str = "") -> str:
        return f"{label}{kind.name} {name} = {self.numbers.pop()}{option and f' [{option}]'};"

    def optional(self, name: str) -> Field:
        kind = self.any_kind()
        has_default = kind in INTEGERS and self.syntax != "proto3"
        option = f"default = {kind.sample(self.random, 0).flatc}" if has_default else ""
        return Field(self.field(self.explicit, kind, name, option), maybe(member(name, kind.sample)))

    def plain(self, name: str) -> Field:
        """Required in proto2, and otherwise with implicit presence."""
        kind = self.any_kind()
        if self.syntax == "proto2":
            return Field(self.field("required ", kind, name), member(name, kind.sample))
        option = "features.field_presence = IMPLICIT" if self.syntax == "editions" else ""
        return Field(
            self.field("", kind, name, "" if kind in self.messages else option), member(name, kind.sample)
        )

    def repeated(self, name: str) -> Field:
        kind = self.any_kind()
        other_packing = {
            "proto2": "packed = true",
            "proto3": "packed = false",
            "editions": "features.repeated_field_encoding = EXPANDED",
        }[self.syntax]
        option = other_packing if kind in self.scalars and self.random.random() < 0.5 else ""

        def sample(random: Random, depth: int) -> Value:
            values = array(several(kind, random, depth))
            return (
                Value([{"value": each} for each in values.flatc], values.proto) if kind is BYTES else values
            )

        return Field(self.field("repeated ", kind, name, option), maybe(member(name, sample)))

    def oneof(self, name: str) -> Field:
        members = {f"{name}{letter}": self.any_kind() for letter in "abc"}
        parts = " ".join(self.field("", kind, each) for each, kind in members.items())
        samplers = [member(each, kind.sample) for each, kind in members.items()]
        return Field(
            f"oneof {name} {{ {parts} }}", maybe(lambda random, depth: random.choice(samplers)(random, depth))
        )

    def group(self, name: str) -> Field:
        if self.syntax == "proto3" or not self.messages:
            return self.optional(name)
        inner = self.random.choice(self.messages)
        if self.syntax == "editions":
            declaration = self.field("", inner, name, "features.message_encoding = DELIMITED")
            return Field(declaration, maybe(member(name, inner.sample)))
        declaration = (
            f"optional group {name.upper()} = {self.numbers.pop()} {{ optional {inner.name} inner = 2; }}"
        )
        return Field(declaration, maybe(member(name, maybe(member("inner", inner.sample)))))

    def map(self, name: str) -> Field:
        key, value = self.random.choice([BOOL, *INTEGERS, *[STRING] * 5]), self.any_kind()
        parts = [member("key", key.sample), member("value", value.sample)]
        entry = Kind("", lambda random, depth: merged(part(random, depth) for part in parts))

        def sample(random: Random, depth: int) -> Value:
            entries = array(sorted_by("key", several(entry, random, depth) + several(entry, random, depth)))
            spell = (lambda flag: str(flag).lower()) if key is BOOL else str
            return Value(entries.flatc, {spell(each["key"]): each["value"] for each in entries.proto})

        declaration = f"map<{key.name}, {value.name}> {name} = {self.numbers.pop()};"
        return Field(declaration, maybe(member(name, sample)))

    def far(self, name: str) -> Field:
        number = self.random.choice([FAR, 18_999, 2**29 - 1])

        def sample(random: Random, _: int) -> Value:
            value = random.getrandbits(32)
            return Value({"_protobuf_fields": varint(number << 3) + varint(value)}, {name: value})

        return Field(f"{self.explicit}uint32 {name} = {number};", maybe(sample))


def generate(package: str, random: Random, features: frozenset[str]) -> Schema:
    generator = Generator(random, features)
    generator.lines.append(f"package {package};")
    for index in range(2):
        generator.enum(f"E{index}")
    for index in range(3):
        generator.message(f"M{index}", random.randint(0, 6))
    generator.message("Root", 18)
    return Schema("\n".join(generator.lines) + "\n", generator.messages[-1])
