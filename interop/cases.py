"""A random schema with its values, as files, and the official tools' encoding of those values."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from random import Random

from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory
from google.protobuf.message import Message

import random_fbs
import random_proto
from tools import run, triwire

FORMATS = ("protobuf", "flatbuffers")
STYLES = {"protobuf": "proto", "flatbuffers": "flatc"}
DEPTH = 2


@dataclass(frozen=True)
class Case:
    """Its name is that of its folder, its schemas and their package. The root type is `Root`."""

    folder: Path
    language: str
    features: frozenset[str]
    count: int

    @property
    def name(self) -> str:
        return self.folder.name

    def schema(self, language: str = "") -> Path:
        """The schema as it was written, or in the given language."""
        return self.folder / f"{self.name}.{language or self.language}"

    def files(self, step: str, extension: str) -> list[Path]:
        """One file for each value, in a folder named for the step that makes them."""
        (self.folder / step).mkdir(exist_ok=True)
        return [self.folder / step / f"{index}.{extension}" for index in range(self.count)]

    def json(self, format: str) -> list[Path]:
        return self.files(f"{STYLES[format]}-json", "json")

    def official(self, format: str) -> list[Path]:
        return self.files(f"official-{format}", "bin")

    def convert(self, files: list[Path], source: str, target: str, step: str, *flags: str) -> list[Path]:
        """Converts with the run-time engine, which is given only the schema as it was written."""
        outputs = self.files(step, "bin")
        for file, output in zip(files, outputs, strict=True):
            formats = ("--from", source, "--to", target)
            triwire("convert", file, "-s", self.schema(), "-t", "Root", *formats, "-o", output, *flags)
        return outputs

    def python_class(self) -> type[Message]:
        pool = descriptor_pool.DescriptorPool()
        for file in descriptor_pb2.FileDescriptorSet.FromString(self.schema("binpb").read_bytes()).file:
            pool.Add(file)
        return message_factory.GetMessageClass(pool.FindMessageTypeByName(f"{self.name}.Root"))


def generate(work: Path, seed: int, index: int, count: int) -> Case:
    """Even cases start from a `.fbs`, and odd ones from a `.proto`."""
    language, other, generator = [("fbs", "proto", random_fbs), ("proto", "fbs", random_proto)][index % 2]
    features = generator.FEATURE_SETS[index // 2 % len(generator.FEATURE_SETS)]
    case = Case(work / f"case_{index}", language, features, count)
    case.folder.mkdir()
    random = Random(f"{seed} {index}")
    schema = generator.generate(case.name, random, features)
    case.schema().write_text(schema.text)
    triwire("gen", case.schema(), "--lang", other, "-o", case.schema(other))
    for proto, flatc in zip(case.json("protobuf"), case.json("flatbuffers"), strict=True):
        value = schema.root.sample(random, DEPTH)
        proto.write_text(json.dumps(value.proto))
        flatc.write_text(json.dumps(value.flatc))
    encode_officially(case)
    return case


def encode_officially(case: Case) -> None:
    run(os.environ["PROTOC"], "-I", case.folder, "-o", case.schema("binpb"), case.schema("proto"))
    root = case.python_class()
    for source, output in zip(case.json("protobuf"), case.official("protobuf"), strict=True):
        output.write_bytes(json_format.Parse(source.read_text(), root()).SerializeToString())

    flatc = (os.environ["FLATC"], "--no-warnings", "-b", "--root-type", f"{case.name}.Root")
    run(*flatc, "-o", case.official("flatbuffers")[0].parent, case.schema("fbs"), *case.json("flatbuffers"))
    run(*flatc, "--schema", "--bfbs-builtins", "-o", case.folder, case.schema("fbs"))
