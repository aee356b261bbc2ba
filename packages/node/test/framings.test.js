/** Each framing against the command line, and the corners that only JavaScript has. */

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { describe, test } from "node:test";
import { deflateSync, gzipSync } from "node:zlib";
import { TriwireError } from "triwire";
import * as framings from "triwire/framings";
import { GrowingBuffer } from "../dist/esm/stream.js";
import { concat, grpcFrame, hex } from "./support/bytes.js";
import { assertRefused, attempt } from "./support/compare.js";
import { Random } from "./support/random.js";
import { BINARY, inline } from "./support/subject.js";
import { TRIWIRE } from "./support/tools.js";

const { confluent, readConfluentHeader, ...FRAMINGS } = framings;
const { grpc } = FRAMINGS;
const subject = await inline("proto", 'syntax = "proto3"; message M { string text = 1; uint32 id = 2; }');
const { encode, decode, decodeStream, readStream } = subject.protobuf;
/** Each round starts the command once. */
const ROUNDS = 25;
const VALUES = [
  { text: "first", id: 1 },
  { text: "", id: 0 },
  { text: "é???>>>".repeat(20), id: 7 },
];

/** Any bytes in a frame, which no codec would write. */
function frameOf(framing, bytes) {
  const stream = new GrowingBuffer();
  framing.write(bytes, stream);
  return stream.content();
}

/** The values that arrive, and the error that ends them. */
async function outcome(records) {
  const values = [];
  try {
    for await (const value of records) values.push(value);
  } catch (error) {
    if (!(error instanceof TriwireError)) throw error;
    return { values, error };
  }
  return { values };
}

/** Pieces of random length, all in one buffer that is used again. */
function* inPieces(bytes, random) {
  const buffer = new Uint8Array(random.pick([1, 7, 300]));
  for (let at = 0, part; at < bytes.length; at += part.length) {
    buffer.set((part = bytes.subarray(at, at + random.below(buffer.length + 1))));
    yield buffer.subarray(0, part.length);
  }
}

/**
 * Requires the values and the verdict of the command, whether the input is whole or in pieces. Returns the
 * error.
 */
async function assertAsCommand(format, framing, input, { maxSize = 1 << 20, header } = {}) {
  const flags = [
    ...["--from", format, "--from-framing", framing.name, "--max-size", String(maxSize), "--ignore-unknown"],
    ...(header ? ["--from-header", header.name] : []),
    ...(format === "flatbuffers" ? ["--ignore-trailing", "--allow-identifier"] : []),
  ];
  const { status, stdout, stderr } = spawnSync(
    TRIWIRE,
    subject.command([...flags, "--to", "protobuf-stream"]),
    {
      input,
    },
  );
  const options = { framing, header, maxSize, ignoreUnknown: true };
  const { values, error } = await outcome(
    subject[format].readStream(inPieces(input, new Random(input.length + 1)), options),
  );
  const context = `${Buffer.from(input).toString("hex").slice(0, 2000)}\n${stderr}\n${error}`;

  assert.deepEqual(values, decodeStream(stdout), context);
  assert.equal(error?.record, status === 0 ? undefined : Number(/\(record (\d+)/.exec(stderr)?.[1]), context);
  const batch = attempt(() => subject[format].decodeStream(input, options));
  assert.deepEqual(batch.error?.message ?? batch.value, error?.message ?? values, context);
  return error;
}

function damage(bytes, random) {
  const copy = [...bytes];
  const byte = () =>
    random.below(4) === 0 ? random.below(256) : random.pick([...Buffer.from("\0\x01\n\r =x0,-/"), 0x80]);
  for (let count = 1 + random.below(2); count > 0; count--) {
    copy.splice(random.below(copy.length), random.below(2), ...random.list(random.below(2), byte));
  }
  return Uint8Array.from(random.below(8) === 0 ? copy.slice(0, random.below(copy.length)) : copy);
}

for (const framing of Object.values(FRAMINGS)) {
  for (const format of BINARY) {
    const codec = subject[format];
    const stream = codec.encodeStream(VALUES, { framing });
    const isLines = ["base64", "hex"].includes(framing.name);

    describe(`${format} in ${framing.name}`, () => {
      test("random streams go both ways", async () => {
        const random = new Random(1);
        const letters = (length) => random.list(length, () => random.pick([..."a?>é\n😀"])).join("");
        const values = [20_000, ...Array(200).keys()].map((length) => ({
          text: letters(length),
          id: length,
        }));
        const lines = values.map((value) => JSON.stringify(value)).join("\n");
        const theirs = subject.convert(
          ["--from", "jsonl", "--to", format, "--to-framing", framing.name],
          lines,
        );
        const ours = codec.encodeStream(values, { framing });
        if (format === "protobuf") assert.deepEqual(ours, theirs);
        assert.deepEqual(codec.decodeStream(theirs, { framing }), values);
        assert.ifError(await assertAsCommand(format, framing, ours));
        assert.deepEqual(codec.decodeStream(codec.encodeStream([], { framing }), { framing }), []);
      });

      test("damaged streams get the verdict of the command", async () => {
        const [random, errors] = [new Random(2), []];
        while (errors.length < ROUNDS)
          errors.push(await assertAsCommand(format, framing, damage(stream, random)));
        assert.ok(errors.some(Boolean));
      });

      test("an error has its record and its byte in the stream", () => {
        const bad = Buffer.from(codec.encode({ text: "t#o" }));
        bad[bad.indexOf("#")] = 0xff;
        const first = codec.encodeStream(VALUES.slice(0, 1), { framing });
        const input = Buffer.from(concat(first, frameOf(framing, bad)));
        const offset = isLines ? first.length : input.indexOf("t\xffo", "latin1") + 1;
        assertRefused(() => codec.decodeStream(input, { framing }), { path: "text", record: 2, offset });
      });

      test("the limit on size leaves out the frame, and is met before the record ends", async () => {
        const sizes = [...Array(16).keys()].map((more) => codec.encode(VALUES[2]).length - 8 + more);
        const maxSize = sizes.find(
          (maxSize) => attempt(() => codec.decodeStream(stream, { framing, maxSize })).value,
        );
        assert.ifError(await assertAsCommand(format, framing, stream, { maxSize }));
        assert.equal(
          (await assertAsCommand(format, framing, stream, { maxSize: maxSize - 1 })).kind,
          "sizeLimit",
        );
        const start = codec.encodeStream([{ text: "x".repeat(5000) }], { framing }).subarray(0, 1000);
        assertRefused(() => codec.decodeStream(start, { framing, maxSize: 100 }), {
          kind: "sizeLimit",
          offset: 0,
        });
      });
    });
  }
}

test("lines are read as people save them", async () => {
  const LINES = {
    base64: [
      "\ufeffCgFh\r\n\n  CgM_Pz8 \n=\n\t\nCgM/Pz8=",
      "EAc",
      "EAc==",
      "==",
      "CgM/P_8=",
      "EA=c",
      "E",
      "\n\ufeff=",
    ],
    hex: [
      "\ufeff\n0A 01 61\r\n0x\n0x0a, 0x01, 0x62\n\\x0a\\x01\\x63\n10:07",
      "100",
      "1 007",
      "1001\r1002\r",
      "0x0x1007",
      "0X1007",
      ",",
    ],
  };
  for (const [name, texts] of Object.entries(LINES)) {
    for (const text of texts) {
      const error = await assertAsCommand("protobuf", FRAMINGS[name], Buffer.from(text));
      if (text === texts[0]) assert.ifError(error);
    }
  }
  assertRefused(() => decodeStream(Buffer.from("EAc=\n E\x1bc"), { framing: FRAMINGS.base64 }), {
    message: "expected Base64, found `\\x1b` (record 2, byte 7)",
  });
});

const BODIES = VALUES.map((value) => encode(value));
const CALL = concat(
  grpcFrame(1, gzipSync(BODIES[0])),
  grpcFrame(0, BODIES[1]),
  grpcFrame(1, deflateSync(BODIES[2])),
  grpcFrame(0x80, "grpc-message: \r\nGrpc-Status: 0\r\n"),
);

test("gRPC frames may be compressed, and end in trailers", async () => {
  assert.deepEqual(decodeStream(CALL, { framing: grpc }), VALUES);
  const random = new Random(3);
  for (let round = 0; round < 2 * ROUNDS; round++)
    await assertAsCommand("protobuf", grpc, damage(CALL, random));
  for (const [frame, cause] of [
    [
      grpcFrame(0x80, "grpc-status:13\r\ngrpc-message: disk\x1bfull"),
      'the gRPC call failed with status 13: "disk\\u001bfull"',
    ],
    [
      grpcFrame(0x80, "grpc-status:5\r\ngrpc-message: no%20caf%C3%a9%0A%FF 100% %2"),
      'the gRPC call failed with status 5: "no café\\n\ufffd 100% %2"',
    ],
    [grpcFrame(0x80, "x-grpc-status: 0"), "the trailers of the gRPC call have no grpc-status"],
    [grpcFrame(1, ""), "the gRPC frame is marked as compressed, but is not gzip or deflate"],
    [
      grpcFrame(1, concat(deflateSync(""), CALL)),
      "cannot read the gRPC frame as deflate: bytes follow the compressed data",
    ],
    [
      grpcFrame(1, concat(gzipSync(""), CALL.subarray(1))),
      "cannot read the gRPC frame as gzip: bytes follow the compressed data",
    ],
    [grpcFrame(2, ""), "the gRPC frame has unknown flags"],
  ]) {
    const error = await assertAsCommand("protobuf", grpc, concat(CALL, frame));
    assert.equal(error.message, `${cause} (record 4, byte ${CALL.length})`);
  }
  assertRefused(() => decodeStream(grpcFrame(1, hex("28b52ffd 2000 010000")), { framing: grpc }), {
    message: /zstd/,
  });
});

for (const decompressor of ["zlib", "DecompressionStream"]) {
  test(`a frame that ${decompressor} opens is checked and bounded`, async ({ mock }) => {
    if (decompressor !== "zlib") {
      mock.method(process, "getBuiltinModule", () => undefined);
      assertRefused(() => decodeStream(CALL, { framing: grpc }), { record: 1, message: /only readStream/ });
    }
    const large = gzipSync(encode({ text: "x".repeat(1 << 20) }));
    for (const [body, options, expected] of [
      [large, {}, undefined],
      [large.subarray(0, -1), {}, "malformed"],
      [gzipSync(hex("0a01ff")), {}, "invalidValue"],
      [large, { maxSize: 1 << 20 }, "sizeLimit"],
      [gzipSync(Buffer.alloc(9 << 20)), { maxExpansion: 1 }, "expansionLimit"],
    ]) {
      const { values, error } = await outcome(
        readStream([concat(CALL, grpcFrame(1, body), CALL)], { framing: grpc, ...options }),
      );
      assert.deepEqual(
        values,
        expected ? VALUES : [...VALUES, { text: "x".repeat(1 << 20), id: 0 }, ...VALUES],
      );
      assert.deepEqual(
        error && [error.kind, error.record, error.offset],
        expected && [expected, 4, CALL.length],
      );
    }
  });
}

test("the compressed frames of a batch share its budget", () => {
  const frame = grpcFrame(1, gzipSync(encode({ text: "x".repeat(3 << 20) })));
  const options = { framing: grpc, maxExpansion: 1 };
  assert.equal(decodeStream(frame, options).length, 1);
  assertRefused(() => decodeStream(concat(frame, frame, frame), options), { kind: "expansionLimit" });
});

test("a Confluent header is read, and must name the type", async () => {
  const [first, nested] = [hex("00 00000107 00 1005"), hex("00 ffffffff 04 02 8002 1005")];
  assert.deepEqual(readConfluentHeader(first.buffer), { schemaId: 263, indexes: [0], length: 6 });
  assert.deepEqual(readConfluentHeader(nested), { schemaId: 2 ** 32 - 1, indexes: [1, 128], length: 9 });
  assertRefused(() => readConfluentHeader(hex("1005")), { kind: "malformed", offset: 0 });

  assert.equal(decode(first, { header: confluent([0]) }).id, 5);
  assert.equal(decode(nested, { header: confluent([1, 128]) }).id, 5);
  assertRefused(() => decode(nested, { header: confluent([1]) }), {
    message: "the Confluent header names the message [1,128], and not [1] (byte 5)",
  });
  const header = confluent("unchecked");
  assertRefused(() => decode(hex("00 00000001 00 0a01ff"), { header }), { path: "text", offset: 8 });
  const wrong = [
    "",
    "01 00000001 00",
    "00 00000001",
    "00 00000001 01",
    "00 00000001 04 00",
    "00 00000001 02 80",
  ];
  for (const [index, framing] of Object.values(FRAMINGS).entries()) {
    const input = concat(
      ...[first, nested, hex(wrong[index % wrong.length])].map((it) => frameOf(framing, it)),
    );
    assert.equal((await assertAsCommand("protobuf", framing, input, { header })).record, 3);
  }
});

test("a name is no framing", () => {
  const refusal = { name: "TypeError", message: /must come from "triwire\/framings"/ };
  assert.throws(() => decodeStream(CALL, { framing: "grpc" }), refusal);
  assert.throws(() => subject.protobuf.encodeStream([], { framing: "grpc" }), refusal);
  for (const header of ["confluent", confluent]) assert.throws(() => decode(CALL, { header }), refusal);
  assert.throws(() => confluent(), TypeError);
});
