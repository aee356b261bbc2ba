/** Batches, whole and in chunks. */

import assert from "node:assert/strict";
import { Readable } from "node:stream";
import { describe, test } from "node:test";
import { concat, hex, joinRecords, splitRecords } from "./support/bytes.js";
import { assertRefused, attempt } from "./support/compare.js";
import { BINARY, inline } from "./support/subject.js";

const subject = await inline("proto", 'syntax = "proto3"; message M { string text = 1; int64 id = 2; }');
const VALUES = [
  { text: "first", id: 1 },
  { text: "", id: 0 },
  { text: "é".repeat(100), id: -(2n ** 63n) },
  { text: "", id: 0 },
];

async function collect(records) {
  const values = [];
  for await (const value of records) values.push(value);
  return values;
}

for (const format of BINARY) {
  const { encode, encodeStream, decodeStream, readStream } = subject[format];
  const stream = encodeStream(VALUES);
  const ends = VALUES.map((_, index) => encodeStream(VALUES.slice(0, index + 1)).length);

  describe(format, () => {
    test("the command line reads a stream, and writes one that is read", () => {
      const name = `${format}-stream`;
      assert.deepEqual(decodeStream(subject.convert(["--from", name, "--to", name], stream)), VALUES);
      assert.deepEqual(decodeStream(concat(stream, encodeStream([]), stream).buffer), [...VALUES, ...VALUES]);
      assert.deepEqual(decodeStream(encodeStream([])), []);
    });

    test("chunks may end anywhere", async () => {
      for (let cut = 0; cut <= stream.length; cut++) {
        for (const middle of [0, 1, 9]) {
          const chunks = [
            stream.slice(0, cut),
            stream.slice(cut, cut + middle).buffer,
            stream.slice(cut + middle),
          ];
          assert.deepEqual(await collect(readStream(chunks)), VALUES);
        }
      }
      assert.deepEqual(await collect(readStream(Readable.from([Buffer.from(stream)]))), VALUES);
      assert.deepEqual(await collect(readStream(new Blob([stream]).stream())), VALUES);
    });

    test("the source may use its chunk again", async () => {
      function* bytewise(chunk) {
        for (const byte of stream) yield chunk.fill(byte);
      }
      assert.deepEqual(await collect(readStream(bytewise(new Uint8Array(1)))), VALUES);
    });

    test("a stream that ends inside a record names it", async () => {
      for (let cut = 1; cut < stream.length; cut++) {
        const whole = ends.filter((end) => end <= cut);
        const part = stream.subarray(0, cut);
        if (ends.includes(cut)) {
          assert.deepEqual(decodeStream(part), VALUES.slice(0, whole.length));
        } else {
          const expected = { kind: "malformed", record: whole.length + 1, offset: whole.at(-1) ?? 0 };
          assertRefused(() => decodeStream(part), expected);
          await assert.rejects(collect(readStream([part])), expected);
        }
      }
    });

    test("an error has its record and its byte in the stream, after the good records", async () => {
      const damaged = Buffer.from(stream);
      const offset = damaged.indexOf("é");
      damaged[offset] = 0xff;
      const message = `text: the string is not valid UTF-8 (record 3, byte ${offset})`;
      assertRefused(() => decodeStream(damaged), { path: "text", record: 3, offset, message });
      const records = readStream(Array.from(damaged, (byte) => Uint8Array.of(byte)));
      assert.deepEqual([(await records.next()).value, (await records.next()).value], VALUES.slice(0, 2));
      await assert.rejects(records.next(), { message });
      assertRefused(() => encodeStream([{}, { id: "7" }, {}]), { path: "id", record: 2 });
    });

    test("the limit on size is for each record, and is met at its prefix", async () => {
      const maxSize = splitRecords(format, stream)[2].length;
      assert.deepEqual(decodeStream(encodeStream(VALUES, { maxSize }), { maxSize }), VALUES);
      const [less, expected] = [{ maxSize: maxSize - 1 }, { kind: "sizeLimit", record: 3 }];
      assertRefused(() => encodeStream(VALUES, less), expected);
      await assert.rejects(collect(readStream([stream.subarray(0, ends[1] + 4)], less)), expected);
    });

    test("what is not a stream is refused", () => {
      assertRefused(() => decodeStream("text"), { kind: "invalidValue" });
      assertRefused(() => encodeStream({}), { kind: "invalidValue" });
      assert.ok(attempt(() => decodeStream(hex("ff*12"))).error);
      assert.deepEqual(decodeStream(joinRecords(format, [encode(VALUES[0])])), [VALUES[0]]);
    });
  });
}
