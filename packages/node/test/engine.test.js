/** What a JavaScript engine adds to the dangers: shared memory, transfers, and the cost of its objects. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { concat, hex } from "./support/bytes.js";
import { assertRefused } from "./support/compare.js";
import { BINARY, inline } from "./support/subject.js";

const lists = Array.from({ length: 100 }, (_, index) => `repeated int32 list${index} = ${index + 1};`);
const wide = await inline("proto", `syntax = "proto3"; message M { ${lists.join(" ")} }`);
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

test("the records of a batch share one limit on expansion", () => {
  assert.equal(wide.protobuf.decodeStream(new Uint8Array(1000)).length, 1000);
  assertRefused(() => wide.protobuf.decodeStream(new Uint8Array(50_000)), { kind: "expansionLimit" });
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

test("the input does not choose the kind of an error", () => {
  assertRefused(() => m.json.parse('{"Maximum call stack size":1}'), { kind: "unknownField" });
});
