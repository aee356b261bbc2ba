/** Data of a newer schema is kept where it can be, and is an error where it cannot. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { concat, delimited, hex } from "./support/bytes.js";
import { assertRefused } from "./support/compare.js";
import { BINARY, inline, STYLES } from "./support/subject.js";

/** A schema with and without its parts in `«»`. */
const versions = (language, text) =>
  Promise.all([text.replace(/«.*?»/g, ""), text.replace(/[«»]/g, "")].map((it) => inline(language, it)));

const fbs = await versions(
  "fbs",
  `struct P { x:int; } table A { x:int; «y:int;» } union U { A «, P» } table R { u:U (required); }
  table M { id:int; u:U; us:[U]; a:A; r:R; p:P; «email:string;» }`,
);
const proto = await versions(
  "proto",
  `syntax = "proto2"; enum E { ZERO = 0; «ONE = 1;» }
  message M {
    optional int32 id = 1; «optional int32 near = 2;» optional E e = 3; repeated E es = 4; map<int32, E> by = 5;
    optional M child = 6; «optional int32 middle = 500;» optional int32 last = 900; optional M far = 2000;
    «optional int32 beyond = 3000;»
  }`,
);

const IGNORE = { ignoreUnknown: true };
const REFUSAL = { kind: "unknownField", message: /ignoreUnknown/ };

/** What a newer program writes, what an older one knows of that, and what a FlatBuffer says of the rest. */
for (const [[older, newer], value, known, loss] of [
  [fbs, { email: "a@b" }, {}, "slot 8"],
  [fbs, { a: { x: 1, y: 2 } }, { a: { x: 1 } }, "slot 1"],
  [fbs, { u: { A: { y: 2 } } }, { u: { A: {} } }, "slot 1"],
  [fbs, { us: [{ P: { x: 1 } }, {}, { A: {} }] }, { us: [{}, {}, { A: {} }] }, "union tag 2"],
  [proto, { near: 1, last: 2 }, { last: 2 }, "slot 1"],
  [proto, { child: { middle: 1, last: 2 } }, { child: { last: 2 } }, "slot 499"],
  [proto, { far: { near: 1 } }, { far: {} }],
  [proto, { beyond: 1 }, {}],
  [proto, { e: 1 }, {}, "enum number 1"],
  [proto, { es: [0, 1] }, { es: [0] }, "enum number 1"],
  [proto, { by: { 1: 0, 2: 1 } }, { by: { 1: 0 } }, "enum number 1"],
]) {
  test(JSON.stringify(value), () => {
    for (const from of BINARY) {
      const input = newer.write(from, { id: 7, ...value });
      const [read, expected] = [older.read(from, input), { id: 7, ...known }];
      if (from === "protobuf" || loss === undefined) {
        assert.deepEqual(newer.protobuf.decode(older.protobuf.encode(read)), newer.read(from, input));
        assertRefused(() => older.flatbuffers.encode(read), REFUSAL);
      } else {
        const message = new RegExp(`\\(FlatBuffers ${loss}\\).*ignoreUnknown`);
        for (const to of BINARY) assertRefused(() => older.write(to, read), { ...REFUSAL, message });
      }
      for (const to of BINARY) {
        assert.deepEqual(older.write(to, read, IGNORE), older.write(to, expected));
        assert.deepEqual(older.write(to, older.read(from, input, IGNORE)), older.write(to, expected));
      }
      for (const style of STYLES) assert.equal(older.write(style, read), older.write(style, expected));
    }
  });
}

test("an unknown member of a union is read, even where one is required", () => {
  const [older, newer] = fbs;
  for (const value of [{ u: { P: { x: 1 } } }, { r: { u: { P: { x: 1 } } } }]) {
    const bytes = newer.protobuf.encode(value);
    assert.deepEqual(older.protobuf.encode(older.protobuf.decode(bytes)), bytes);
    assertRefused(() => older.flatbuffers.encode(older.protobuf.decode(bytes)), REFUSAL);
    const flat = newer.flatbuffers.encode(value);
    for (const to of BINARY) assertRefused(() => older.write(to, older.flatbuffers.decode(flat)), REFUSAL);
    assert.deepEqual(older.table.open(flat).r?.u, value.r && {});
  }
});

test("a loss is a zero and a text, and deleting it lets the value be written", () => {
  const [older, newer] = fbs;
  const value = older.flatbuffers.decode(newer.flatbuffers.encode({ id: 1, email: "a@b" }));
  assert.deepEqual(value.$unknown, concat([0], "FlatBuffers slot 8"));
  delete value.$unknown;
  for (const to of BINARY) assert.deepEqual(older.write(to, value), older.write(to, { id: 1 }));
});

test("a field in a struct is kept, and one in the entry of a map is a loss", () => {
  const inStruct = delimited(8, hex("0801 7801"));
  assert.deepEqual(fbs[0].protobuf.encode(fbs[0].protobuf.decode(inStruct)), inStruct);
  assertRefused(() => fbs[0].flatbuffers.encode(fbs[0].protobuf.decode(inStruct)), { ...REFUSAL, path: "p" });
  const [older] = proto;
  const value = older.protobuf.decode(concat(hex("7801"), delimited(5, hex("0801 1000 7801")), hex("7801")));
  assertRefused(() => older.protobuf.encode(value), { message: /entry of a map/ });
  assert.deepEqual(older.protobuf.encode(value, IGNORE), older.protobuf.encode({ by: { 1: 0 } }));
});

test("a newer writer that sets nothing new loses nothing", () => {
  for (const [older, newer] of [fbs, proto]) {
    const value =
      older === fbs[0] ? { id: 1, us: [{}], a: {} } : { last: 1, child: { last: 2, e: 0 }, far: {} };
    for (const format of BINARY) {
      assert.deepEqual(
        older.write(format, older.read(format, newer.write(format, value))),
        older.write(format, value),
      );
    }
  }
});
