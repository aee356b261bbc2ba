"""Tries the example's server and client in each format, with grpcio and the official runtimes' messages.

grpcurl tries the server's reflection and health checks.

`run` puts the output of protoc and flatc on the module path, and the folder of the programs in PROGRAMS.
"""

import json
import os
import queue
import subprocess
import unittest
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from itertools import accumulate
from pathlib import Path
from typing import Any, ClassVar

import flatbuffers  # type: ignore[import-not-found]
import grpc

PROGRAMS = Path(os.environ["PROGRAMS"])
TIMEOUT = 60
CLIENT_OUTPUT = "count: 2 words\nsplit: one\nsplit: schema\nsum: 5 words\nfollow: 2 words\nfollow: 5 words\n"


def start_server(test: unittest.TestCase, wire_format: str) -> str:
    """Runs the example's server until the test ends, and gives its address."""
    command = [str(PROGRAMS / "server"), wire_format.lower(), "0"]
    server = test.enterContext(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
    test.addCleanup(server.terminate)
    assert server.stdout
    address = server.stdout.readline().strip()
    test.assertRegex(address, r"^127\.0\.0\.1:\d+$")
    return address


def run_client(wire_format: str, port: str) -> str:
    command = [str(PROGRAMS / "client"), wire_format.lower(), port]
    return subprocess.check_output(command, text=True, timeout=TIMEOUT)


class Calls(unittest.TestCase):
    """The checks. A subclass has the messages of one format, and a stub that passes bytes."""

    format: ClassVar[str]
    port: str

    def stub(self, channel: grpc.Channel) -> Any:
        raise NotImplementedError

    def write_text(self, content: str) -> bytes:
        raise NotImplementedError

    def read_text(self, data: bytes) -> str:
        raise NotImplementedError

    def read_total(self, data: bytes) -> tuple[int, int]:
        raise NotImplementedError

    def write_total(self, words: int) -> bytes:
        raise NotImplementedError

    def setUp(self) -> None:
        address = start_server(self, self.format)
        self.port = address.split(":")[1]
        channel = grpc.insecure_channel(address, options=[("grpc.enable_http_proxy", 0)])
        self.tally = self.stub(self.enterContext(channel))

    def assert_refused(self, call: Callable[[], object], cause: str) -> None:
        with self.assertRaises(grpc.RpcError) as caught:
            call()
        self.assertEqual(caught.exception.code(), grpc.StatusCode.INTERNAL)
        self.assertRegex(
            caught.exception.details() or "", f"^cannot read the message as {self.format}: {cause}"
        )

    def test_unary(self) -> None:
        for content, total in [("één schema", (2, 9)), ("", (0, 0)), ("ab " * 100_000, (100_000, 200_000))]:
            self.assertEqual(self.read_total(self.tally.Count(self.write_text(content), TIMEOUT)), total)

    def test_server_streaming(self) -> None:
        words = self.tally.Split(self.write_text("three wire formats"), TIMEOUT)
        self.assertEqual([self.read_text(word) for word in words], ["three", "wire", "formats"])

    def test_client_streaming(self) -> None:
        texts = map(self.write_text, ["a bc", "", "def"])
        self.assertEqual(self.read_total(self.tally.Sum(texts, TIMEOUT)), (3, 6))

    def test_both_streaming(self) -> None:
        """Each response arrives before the next request is sent."""
        texts: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        totals: Iterator[bytes] = self.tally.Follow(iter(texts.get, None), TIMEOUT)
        for content, total in [("a bc", (2, 3)), ("def", (3, 6))]:
            texts.put(self.write_text(content))
            self.assertEqual(self.read_total(next(totals)), total)
        texts.put(None)
        self.assertEqual(list(totals), [])

    def test_damaged_requests(self) -> None:
        good = self.write_text("damage")
        not_text, cut = good.replace(b"damage", b"dam\xffge"), good[:-5]
        self.assert_refused(lambda: self.tally.Count(not_text, TIMEOUT), r"content: .*UTF-8.*\(byte \d+\)")
        self.assert_refused(lambda: list(self.tally.Split(cut, TIMEOUT)), "content: ")
        self.assert_refused(lambda: self.tally.Sum(iter([good, cut, good]), TIMEOUT), "content: ")
        self.assert_refused(lambda: list(self.tally.Follow(iter([good, cut]), TIMEOUT)), "content: ")
        self.assertEqual(self.read_total(self.tally.Count(good, TIMEOUT)), (1, 6))

    def test_example_client(self) -> None:
        self.assertEqual(run_client(self.format, self.port), CLIENT_OUTPUT)
        # This one names its format, so the server's own does not matter.
        self.assertEqual(run_client("flatbuffers", self.port), CLIENT_OUTPUT)

    def test_example_client_with_an_official_server(self) -> None:
        def words(request: bytes) -> list[str]:
            return self.read_text(request).split()

        def totals(requests: Iterator[bytes], _: object) -> Iterator[bytes]:
            return map(self.write_total, accumulate(len(words(request)) for request in requests))

        methods: dict[str, grpc.RpcMethodHandler[bytes, bytes]] = {
            "Count": grpc.unary_unary_rpc_method_handler(lambda text, _: self.write_total(len(words(text)))),
            "Split": grpc.unary_stream_rpc_method_handler(lambda text, _: map(self.write_text, words(text))),
            "Sum": grpc.stream_unary_rpc_method_handler(lambda texts, call: list(totals(texts, call))[-1]),
            "Follow": grpc.stream_stream_rpc_method_handler(totals),
        }
        server = grpc.server(
            ThreadPoolExecutor(), [grpc.method_handlers_generic_handler("words.Tally", methods)]
        )
        port = server.add_insecure_port("127.0.0.1:0")
        server.start()
        self.addCleanup(server.stop, None)
        self.assertEqual(run_client(self.format, str(port)), CLIENT_OUTPUT)


class ProtobufStub:
    def __init__(self, channel: grpc.Channel, service: Any) -> None:
        for method in service.methods:
            sides = [
                "stream" if side else "unary" for side in (method.client_streaming, method.server_streaming)
            ]
            setattr(
                self, method.name, getattr(channel, "_".join(sides))(f"/{service.full_name}/{method.name}")
            )


class Protobuf(Calls):
    format = "Protobuf"
    words = import_module("words_pb2")

    def stub(self, channel: grpc.Channel) -> Any:
        return ProtobufStub(channel, self.words.DESCRIPTOR.services_by_name["Tally"])

    def write_text(self, content: str) -> bytes:
        return bytes(self.words.Text(content=content).SerializeToString())

    def read_text(self, data: bytes) -> str:
        return str(self.words.Text.FromString(data).content)

    def read_total(self, data: bytes) -> tuple[int, int]:
        total = self.words.Total.FromString(data)
        return total.words, total.letters

    def write_total(self, words: int) -> bytes:
        return bytes(self.words.Total(words=words).SerializeToString())


class FlatBuffers(Calls):
    format = "FlatBuffers"
    text, total = import_module("words.Text"), import_module("words.Total")

    def stub(self, channel: grpc.Channel) -> Any:
        return import_module("words.words_grpc_fb").TallyStub(channel)

    def write_text(self, content: str) -> bytes:
        builder = flatbuffers.Builder()
        string = builder.CreateString(content)
        self.text.Start(builder)
        self.text.AddContent(builder, string)
        builder.Finish(self.text.End(builder))
        return bytes(builder.Output())

    def read_text(self, data: bytes) -> str:
        return str(self.text.Text.GetRootAs(data).Content(), "utf-8")

    def read_total(self, data: bytes) -> tuple[int, int]:
        total = self.total.Total.GetRootAs(data)
        return total.Words(), total.Letters()

    def write_total(self, words: int) -> bytes:
        builder = flatbuffers.Builder()
        self.total.Start(builder)
        self.total.AddWords(builder, words)
        builder.Finish(self.total.End(builder))
        return bytes(builder.Output())


class Grpcurl(unittest.TestCase):
    """grpcurl has no schema, so all that it knows comes from the server."""

    def setUp(self) -> None:
        self.address = start_server(self, "protobuf")

    def grpcurl(self, *arguments: str, request: object = None) -> str:
        command = [
            os.environ["GRPCURL"],
            "-plaintext",
            *["-d", "@"] * bool(request),
            self.address,
            *arguments,
        ]
        return subprocess.check_output(command, input=json.dumps(request), text=True, timeout=TIMEOUT)

    def call(self, method: str, request: object) -> Any:
        return json.loads(self.grpcurl(method, request=request))

    def test_describes_the_service_with_its_comments(self) -> None:
        self.assertIn("words.Tally", self.grpcurl("list").split())
        described = self.grpcurl("describe", "words.Tally")
        self.assertIn("// Counts words, with each kind of call.\nservice Tally {", described)
        self.assertIn("// The total of many texts.\n  rpc Sum ( stream .words.Text )", described)

    def test_calls(self) -> None:
        self.assertEqual(
            self.call("words.Tally/Count", {"content": "één schema"}), {"words": 2, "letters": 9}
        )

    def test_health(self) -> None:
        answer = self.call("grpc.health.v1.Health/Check", {"service": "words.Tally"})
        self.assertEqual(answer, {"status": "SERVING"})

    def test_both_versions_of_reflection_give_what_protoc_does(self) -> None:
        expected = Protobuf.words.DESCRIPTOR
        for version in ("v1", "v1alpha"):
            with grpc.insecure_channel(self.address, options=[("grpc.enable_http_proxy", 0)]) as channel:
                path = f"/grpc.reflection.{version}.ServerReflection/ServerReflectionInfo"
                # Field 4 asks for the file of a symbol. The answer's field 4 holds that file in its field 1.
                call: grpc.StreamStreamMultiCallable[bytes, bytes] = channel.stream_stream(path)
                answer = next(call(iter([b"\x22\x0bwords.Tally"]), TIMEOUT))
            file = import_module("google.protobuf.descriptor_pb2").FileDescriptorProto.FromString(
                delimited_field(delimited_field(answer, 4), 1)
            )
            file.ClearField("source_code_info")
            for field in (field for message in file.message_type for field in message.field):
                field.ClearField("json_name")
            self.assertEqual(file.SerializeToString(), expected.serialized_pb, version)


def delimited_field(message: bytes, number: int) -> bytes:
    empty = import_module("google.protobuf.empty_pb2").Empty.FromString(message)
    fields = import_module("google.protobuf.unknown_fields").UnknownFieldSet(empty)
    return next(bytes(field.data) for field in fields if field.field_number == number)


if __name__ == "__main__":
    unittest.main(defaultTest=["Protobuf", "FlatBuffers", "Grpcurl"])
