"""Starts the example server in each format, and calls it with grpcio and the official runtimes' messages.

`run` puts the output of protoc and flatc on the module path, and the folder of the programs in PROGRAMS.
"""

import os
import queue
import subprocess
import unittest
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar

import flatbuffers  # type: ignore[import-not-found]
import grpc

PROGRAMS = Path(os.environ["PROGRAMS"])
TIMEOUT = 60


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

    def setUp(self) -> None:
        command = [str(PROGRAMS / "server"), self.format.lower(), "0"]
        server = self.enterContext(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        self.addCleanup(server.terminate)
        assert server.stdout
        address = server.stdout.readline().strip()
        host, self.port = address.split(":")
        self.assertEqual(host, "127.0.0.1")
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
        command = [str(PROGRAMS / "client"), self.format.lower(), self.port]
        self.assertEqual(
            subprocess.check_output(command, text=True, timeout=TIMEOUT),
            "count: 2 words\nsplit: one\nsplit: schema\nsum: 5 words\nfollow: 2 words\nfollow: 5 words\n",
        )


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


if __name__ == "__main__":
    unittest.main(defaultTest=["Protobuf", "FlatBuffers"])
