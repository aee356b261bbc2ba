"""Holds the JSON in cases.json to what the official printer makes of each message."""

import json
import math
import re
from pathlib import Path

from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory


def assert_same(ours: object, official: object, path: str) -> None:
    """Keys may be in any order, and a float may have other digits."""
    if isinstance(ours, dict) and isinstance(official, dict):
        assert ours.keys() == official.keys(), (path, ours.keys() ^ official.keys())
        for key, value in ours.items():
            assert_same(value, official[key], f"{path}.{key}")
    elif isinstance(ours, list) and isinstance(official, list):
        for one, other in zip(ours, official, strict=True):
            assert_same(one, other, path)
    elif isinstance(ours, float):
        assert math.isclose(ours, official, rel_tol=1e-6, abs_tol=1e-44), (path, ours, official)
    else:
        assert ours == official, (path, ours, official)


def outline(text: str) -> str:
    return re.sub(r"\d[\d.e+-]*", "0", text)


pool = descriptor_pool.DescriptorPool()
for file in descriptor_pb2.FileDescriptorSet.FromString(Path("schema.binpb").read_bytes()).file:
    pool.Add(file)
root = message_factory.GetMessageClassesForFiles(["everything.proto"], pool)["M"]
for protobuf, defaults, enum_numbers, text in json.loads(Path("cases.json").read_bytes()):
    printed = json_format.MessageToDict(
        root.FromString(bytes.fromhex(protobuf)),
        always_print_fields_with_no_presence=defaults,
        use_integers_for_enums=enum_numbers,
        descriptor_pool=pool,
    )
    assert_same(json.loads(text), printed, "M")
    # This is how `MessageToJson` indents.
    assert outline(text) == outline(json.dumps(json.loads(text), indent=2, ensure_ascii=False)), text
