/** What a JavaScript engine adds to the dangers: shared memory, transfers, and the cost of its objects. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { buildSync } from "esbuild";
import { concat, delimited, hex } from "./support/bytes.js";
import { assertRefused } from "./support/compare.js";
import { BINARY, inline, WIRES } from "./support/subject.js";
import { generate, PACKAGE } from "./support/tools.js";

const m = await inline(
  "proto",
  `syntax = "proto3";
  message M { string text = 1; bytes data = 2; map<fixed64, int32> counts = 3; repeated M items = 4; }`,
);

test("an error shows nothing of an earlier message", () => {
  for (const damaged of ["78 00 84", "1a 01 09"]) {
    const errors = ["a", "z"].map((letter) => {
      m.protobuf.decode(m.protobuf.encode({ text: letter.repeat(40) }));
      try {
        return m.protobuf.decode(hex(damaged));
      } catch (error) {
        return error.message;
      }
    });
    assert.equal(typeof errors[0], "string");
    assert.equal(errors[0], errors[1]);
  }
});

test("a small integer key takes little memory", () => {
  const bytes = m.protobuf.encode({ items: Array(20_000).fill({ counts: { 1023: 1 } }) });
  const before = process.memoryUsage().heapUsed;
  const { items } = m.protobuf.decode(bytes);
  assert.ok(process.memoryUsage().heapUsed - before < 60e6);
  assert.deepEqual(items[0].counts, { 1023: 1 });
  const last = { 4294967294: 5, 1: 2 };
  assert.deepEqual(m.protobuf.decode(m.protobuf.encode({ counts: last })).counts, last);
});

test("empty bytes can be transferred", () => {
  const { data } = m.protobuf.decode(hex(""));
  structuredClone(data, { transfer: [data.buffer] });
  assert.equal(structuredClone(m.protobuf.decode(hex(""))).data.length, 0);
  assert.deepEqual(m.protobuf.encodeStream([{}]), concat([0]));
});

test("input that has been transferred is no empty message", () => {
  const bytes = m.protobuf.encode({ text: "gone" });
  structuredClone(bytes, { transfer: [bytes.buffer] });
  for (const format of BINARY) {
    for (const input of [bytes, bytes.buffer])
      assertRefused(() => m[format].decode(input), { kind: "invalidValue" });
  }
});

function resizable(bytes) {
  const copy = new Uint8Array(new ArrayBuffer(bytes.length, { maxByteLength: 1 << 16 }), 0, bytes.length);
  copy.set(bytes);
  return copy;
}

test("an array that has lost its memory is not written as empty, nor written into", () => {
  const [transferred, shrunk] = [Uint8Array.of(1, 2), resizable([1, 2])];
  structuredClone(transferred, { transfer: [transferred.buffer] });
  shrunk.buffer.resize(1);
  for (const data of [transferred, shrunk]) {
    const message = /detached/;
    for (const wire of WIRES) assertRefused(() => m.write(wire, { data }), { path: "data", message });
    for (const format of BINARY) {
      assertRefused(() => m.write(format, { $unknown: data }), { message });
      assertRefused(() => m.read(format, data), { message });
      assertRefused(() => m[format].decodeStream(data), { message });
      assertRefused(() => m[format].encodeInto({}, data), { message });
    }
  }
});

test("a table whose buffer has been transferred says so", () => {
  const bytes = m.flatbuffers.encode({ text: "a", items: [{}] });
  const table = m.table.open(bytes);
  const { items } = table;
  structuredClone(bytes, { transfer: [bytes.buffer] });
  assertRefused(() => table.text, { path: "text", message: /detached/ });
  assertRefused(() => items.at(0), { path: "items[0]", message: /detached/ });
});

/** The module for chat.proto in a realm of its own, as a test runner loads it. */
function inOtherRealm(globals) {
  const entryPoints = [generate(`${PACKAGE}/test/schemas/chat.proto`)];
  const [{ text }] = buildSync({ entryPoints, bundle: true, globalName: "chat", write: false }).outputFiles;
  return runInNewContext(`${text}; chat`, { TextEncoder, TextDecoder, ...globals });
}

test("in another realm, arrays are taken and bad UTF-8 is named", () => {
  const { NoteProtobuf } = inOtherRealm();
  const note = { text: "é".repeat(20_000), attachment: Buffer.of(1) };
  assert.equal(NoteProtobuf.decode(Buffer.from(NoteProtobuf.encode(note))).text, note.text);
  const expected = { kind: "invalidValue", offset: 62, message: /not valid UTF-8/ };
  assertRefused(() => NoteProtobuf.decode(delimited(3, hex("61*60 ff"))), expected);
});

test("text is read from resizable and shared memory, by a decoder that takes neither", () => {
  class Strict extends TextDecoder {
    decode(bytes) {
      if (bytes.buffer.resizable || bytes.buffer instanceof SharedArrayBuffer) throw new TypeError("refused");
      return super.decode(bytes);
    }
  }
  const { NoteFlatBuffers, NoteTable } = inOtherRealm({ TextDecoder: Strict, ArrayBuffer });
  const text = "é😀".repeat(50);
  const bytes = NoteFlatBuffers.encode({ text });
  const shared = new Uint8Array(new SharedArrayBuffer(bytes.length));
  shared.set(bytes);
  for (const input of [resizable(bytes), resizable(bytes).buffer, shared, shared.buffer]) {
    assert.deepEqual([NoteTable.open(input).text, NoteFlatBuffers.decode(input).text], [text, text]);
  }
});

test("no typed array with the host's byte order stands between bytes and text", () => {
  const { NoteProtobuf } = inOtherRealm({
    Int32Array: undefined,
    Uint32Array: undefined,
    Float64Array: undefined,
  });
  const text = "abcdefg".repeat(40);
  assert.equal(NoteProtobuf.decode(NoteProtobuf.encode({ text })).text, text);
});

test("encodeInto changes no byte after the message", () => {
  const target = new Uint8Array(1000);
  const numbers = Array.from({ length: 53 }, (_, bits) => ({ counts: { 1: 2 ** (bits % 31) } }));
  const texts = ["a", "é", "語", "😀"].flatMap((letter) =>
    [1, 2, 29, 30, 31, 129].map((it) => ({ text: letter.repeat(it) })),
  );
  for (const format of BINARY) {
    for (const value of [{}, {}, ...numbers, ...texts]) {
      const bytes = m.write(format, value);
      assert.equal(m[format].encodeInto(value, target.fill(9), 2), bytes.length);
      assert.deepEqual(target, concat([9, 9], bytes, new Uint8Array(998 - bytes.length).fill(9)));
    }
  }
});

test("encodeInto does not copy from a part of its target that it has overwritten", () => {
  const target = new Uint8Array(1000);
  for (let round = 0; round < 3; round++) m.protobuf.encodeInto({}, target);
  const value = (start) => ({ text: "abc", data: target.fill(7).subarray(start, start + 20) });
  assertRefused(() => m.protobuf.encodeInto(value(0), target), { path: "data" });
  for (const [start, offset] of [
    [500, 0],
    [0, 100],
  ]) {
    const size = m.protobuf.encodeInto(value(start), target, offset);
    assert.deepEqual(m.protobuf.decode(target.subarray(offset, offset + size)).data, hex("07*20"));
  }
});

test("the input does not choose the kind of an error", () => {
  assertRefused(() => m.json.parse('{"Maximum call stack size":1}'), { kind: "unknownField" });
});
