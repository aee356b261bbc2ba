/** What objects and tables look like to a program, with the values written out. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";
import { runInNewContext } from "node:vm";
import { concat, hex } from "./support/bytes.js";
import { assertRefused } from "./support/compare.js";
import { randomValues } from "./support/random.js";
import { schema } from "./support/schemas.js";
import { BINARY, inline, WIRES } from "./support/subject.js";

const NAMES = ["everything.proto", "everything.fbs", "corners.proto", "hazards.proto", "hazards.fbs"];
const [proto, fbs, corners, hazardsProto, hazardsFbs] = await Promise.all(NAMES.map(schema));

/** The object for what the engine writes, given the message as `plain` JSON. */
function fromRust(subject, wire, json) {
  const [input] = subject.rust("protobuf", wire, subject.rust("plain", "protobuf", [json]));
  return subject.read(wire, input);
}

test("a 64-bit integer is a number while that is exact, and then a bigint", () => {
  const SAFE = 2 ** 53 - 1;
  for (const [fields, values] of [
    [
      ["an_int64", "a_sint64", "a_sfixed64"],
      [-1, SAFE, -SAFE, 2n ** 53n, -(2n ** 53n), 2n ** 63n - 1n, -(2n ** 63n)],
    ],
    [
      ["a_uint64", "a_fixed64"],
      [0, 2 ** 32, SAFE, 2n ** 53n + 1n, 2n ** 64n - 1n],
    ],
  ]) {
    for (const value of values) {
      const message = (held) => Object.fromEntries(fields.map((field) => [field, held]));
      const json = `{${fields.map((field) => `"${field}":${value}`)}}`;
      for (const wire of WIRES) {
        const read = fromRust(proto, wire, json);
        for (const field of fields) assert.equal(read[field], value);
        assert.deepEqual(proto.write(wire, message(BigInt(value))), proto.write(wire, read));
      }
    }
  }
});

test("an absent field is its default if its presence is implicit, and otherwise undefined", async () => {
  const subject = await inline(
    "proto",
    `syntax = "proto3"; message M { int64 a = 1; string b = 2; bytes c = 3; repeated bool d = 4; map<int32, M> e = 5;
      optional float f = 6; M g = 7; oneof o { int32 h = 8; } }`,
  );
  const expected = { a: 0, b: "", c: new Uint8Array(0), d: [], e: {}, f: undefined, g: undefined };
  for (const wire of WIRES) {
    for (const value of [
      {},
      expected,
      { a: null, d: null, h: null, other: undefined },
      { a: 0n },
      { a: -0 },
    ]) {
      assert.deepEqual(subject.write(wire, value), subject.write(wire, {}));
      assert.deepEqual(subject.read(wire, subject.write(wire, value)), expected);
    }
    const { a_byte, a_short, a_long, a_float, a_bool, level, text } = fromRust(fbs, wire, "{}");
    assert.deepEqual(
      [a_byte, a_short, a_long, a_float, a_bool, level, text],
      [-3, undefined, 9, NaN, true, 300, undefined],
    );
  }
});

test("enums and declared defaults are exported", () => {
  assert.deepEqual(fbs.module.Flags, { X: 1, Y: 2, Top: 2n ** 63n });
  assert.ok(Object.isFrozen(fbs.module.Flags));
  assert.deepEqual(corners.module.MDefaults, {
    number: -4,
    blob: hex("ff00"),
    shade: -2,
    ratio: -Infinity,
    motto: 'a "b" {',
    count: 2n ** 64n - 1n,
  });
  assert.deepEqual(hazardsProto.module.MDefaults, { constructor: "made", line: "{\n}\u2028" });
});

test("names that objects inherit are names like any other", () => {
  const json = '{"__proto__":{"constructor":"a"},"record":{"__proto__":{"__proto__":{},"toString":{}}}}';
  for (const wire of WIRES) {
    assert.deepEqual(
      hazardsProto.write(wire, JSON.parse(json)),
      hazardsProto.write(wire, fromRust(hazardsProto, wire, json)),
    );
    const value = fromRust(hazardsProto, wire, json);
    assert.equal(Object.getPrototypeOf(value), Object.prototype);
    assert.deepEqual([value.__proto__.constructor, value.constructor], ["a", undefined]);
    assert.deepEqual(Object.keys(value.record.__proto__), ["__proto__", "toString"]);
    assert.equal(hazardsProto.rust(wire, "plain", [hazardsProto.write(wire, {})])[0], "{}");
    assert.equal(hazardsFbs.rust(wire, "plain", [hazardsFbs.write(wire, {})])[0], "{}");
  }
  assert.deepEqual(Object.keys(Object.prototype), []);
});

test("an instance of a class, an object without a prototype and one of another realm can be written", () => {
  class Message {
    some_bytes = Buffer.of(1);
    get text() {
      return "a";
    }
  }
  const plain = { text: "a", some_bytes: Uint8Array.of(1) };
  const foreign = runInNewContext('({ text: "a", some_bytes: Uint8Array.of(1), ints: [], children: {} })');
  for (const wire of WIRES) {
    for (const value of [new Message(), Object.assign(Object.create(null), plain), foreign]) {
      assert.deepEqual(proto.write(wire, value), proto.write(wire, plain));
    }
  }
});

test("what is encoded owns its memory, and what is decoded shares none", () => {
  for (const format of BINARY) {
    for (const size of [3, 100_000]) {
      const bytes = proto.write(format, { some_bytes: new Uint8Array(size).fill(1) });
      assert.equal(bytes.buffer.byteLength, bytes.length);
      const shared = new Uint8Array(new SharedArrayBuffer(bytes.length));
      shared.set(bytes);
      const foreign = runInNewContext("Uint8Array.from(bytes).buffer", { bytes });
      for (const input of [
        Buffer.from(concat([0], bytes)).subarray(1),
        shared,
        bytes.slice().buffer,
        foreign,
      ]) {
        const { some_bytes } = proto.read(format, input);
        (ArrayBuffer.isView(input) ? input : new Uint8Array(input)).fill(0);
        assert.deepEqual(some_bytes, new Uint8Array(size).fill(1));
      }
    }
  }
});

test("unknown fields are kept for Protobuf, and written last", () => {
  const unknown = hex("e00701 e2070161 e307 0801 e407 e5070000 0000 8801 05");
  const value = proto.protobuf.decode(concat(unknown, hex("0801")));
  assert.deepEqual([value.$unknown, value.closed], [unknown, undefined]);
  assert.deepEqual(proto.protobuf.encode(value), concat(hex("0801"), unknown));
});

test("a vector in place is indexed as an array is", () => {
  const shorts = [5, -6, 7];
  const table = fbs.table.open(fbs.flatbuffers.encode({ shorts }));
  for (const index of [0, 2, 3, -1, -3, -4, 1.7, -0.5, NaN, Infinity])
    assert.equal(table.shorts.at(index), shorts.at(index));
  assert.deepEqual([table.shorts.length, ...table.shorts], [3, ...shorts]);
});

test("a table or a vector shows its values, and nothing else of its buffer", () => {
  const child = { shorts: [1, 2], point: { x: 1.5 }, thing: { M: { text: "shown" } } };
  const bytes = fbs.flatbuffers.encode({ text: "secret", child, children: [child] });
  const [table, decoded] = [fbs.table.open(bytes), fbs.flatbuffers.decode(bytes)];
  assert.equal(JSON.stringify(table.child.shorts), "[1,2]");
  assert.equal(inspect(table.child.shorts), "[ 1, 2 ]");
  assert.deepEqual(JSON.parse(JSON.stringify(table)), JSON.parse(JSON.stringify(decoded)));
  for (const part of [table.child, table.children]) {
    assert.match(inspect(part, { depth: 9 }), /shown/);
    assert.doesNotMatch(inspect(part, { depth: 9, showHidden: true, customInspect: false }), /Uint8Array/);
    assert.throws(() => structuredClone(part), /use decode/);
  }
  for (const wire of WIRES) assertRefused(() => fbs.write(wire, table), { kind: "invalidValue" });
});

test("bytes in place are a view, and only what is touched is checked", () => {
  const encoded = fbs.flatbuffers.encode({ bytes: hex("0102"), children: [{}, { text: "mark", an_int: 4 }] });
  const bytes = Buffer.from(concat([0], encoded).buffer, 1);
  const table = fbs.table.open(bytes);
  const offset = bytes.indexOf("mark");
  bytes[offset] = 0xff;
  assert.equal(table.bytes.buffer, bytes.buffer);
  assert.equal(table.children.at(1).an_int, 4);
  assertRefused(() => table.children.at(-1).text, { path: "children[1].text", offset });
});

test("find meets every key of a buffer that Rust has sorted, and no other", () => {
  for (const [subject, field, key, absent] of [
    [proto, "children", "key", "absent"],
    [proto, "by_int", "key", 12_345],
    [proto, "by_fixed", "key", 12_345n],
    [fbs, "named", "name", "absent"],
    [fbs, "numbered", "number", 12_345],
    [fbs, "pairs", "key", 12_345],
    [hazardsFbs, "protos", "__proto__", 12_345],
  ]) {
    const parts = randomValues(subject, 8, 120, 1).map((value) =>
      subject.protobuf.encode({ [field]: value[field] }),
    );
    const vector = subject.table.open(subject.rust("protobuf", "flatbuffers", [concat(...parts)])[0])[field];
    assert.ok(vector.length > 10, field);
    for (const element of vector) assert.equal(vector.find(element[key])[key], element[key]);
    assert.equal(vector.find(absent), undefined);
  }
  const table = proto.table.open(
    proto.flatbuffers.encode({ by_bool: { true: 2, false: 1 }, by_fixed: { 7: 1000 } }),
  );
  assert.deepEqual([table.by_bool.find(true).value, table.by_fixed.find(7n).value], [2, 1000]);
  assert.equal(table.children.find("a"), undefined);
});
