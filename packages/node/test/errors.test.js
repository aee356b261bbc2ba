/** A bad value or bad input is an error that says where it is. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { TriwireError } from "triwire";
import { concat, delimited, hex } from "./support/bytes.js";
import { assertRefused, attempt } from "./support/compare.js";
import { schema } from "./support/schemas.js";
import { BINARY, STYLES, WIRES } from "./support/subject.js";

const NAMES = ["everything.proto", "everything.fbs", "corners.proto", "corners.fbs", "names.fbs"];
const [proto, fbs, cornersProto, cornersFbs, names] = await Promise.all(NAMES.map(schema));

function assertUnwritable(subject, value, path, kind = "invalidValue") {
  for (const wire of WIRES) {
    const { error } = attempt(() => subject.write(wire, value));
    assert.deepEqual([wire, error?.kind, error?.path], [wire, kind, path]);
  }
}

const ODD = [Symbol(), () => {}, new Date(0), new Map(), Promise.resolve(), new Uint16Array(1), Object(1)];
const NOT_NUMBERS = [...ODD, "1", "", true, false, [], {}, Object.create(null)];
const NOT_INTEGERS = [...NOT_NUMBERS, 0.5, NaN, Infinity];
const NOT_LISTS = [...ODD, "ab", "", 0, {}, { length: 0 }, new Uint8Array(1)];
const NOT_OBJECTS = [...ODD, "", "a", 0, 1n, true, [], new Uint8Array(0)];

/** Fields, and what none of them can hold. */
const WRONG = [
  [proto, "an_int32 a_sint32 a_sfixed32 open", [...NOT_INTEGERS, 2 ** 31, -(2 ** 31) - 1, 0n]],
  [proto, "a_uint32 a_fixed32", [...NOT_INTEGERS, -1, 2 ** 32]],
  [
    proto,
    "an_int64 a_sint64 a_sfixed64",
    [...NOT_INTEGERS, 2 ** 53, -(2 ** 53), 2n ** 63n, -(2n ** 63n) - 1n],
  ],
  [proto, "a_uint64 a_fixed64", [...NOT_INTEGERS, -1, -1n, 2 ** 53, 2n ** 64n]],
  [proto, "a_float", [...NOT_NUMBERS, 1n, 1e39]],
  [proto, "a_double chosen_far", [...NOT_NUMBERS, 0n]],
  [proto, "a_bool", [...ODD, 0, 1, "true", ""]],
  [proto, "text chosen_string", [...ODD, 0, false, ["a"], {}, Object("a")]],
  [proto, "some_bytes", [...ODD, "", "AA==", [], [1], new ArrayBuffer(1), new Int8Array(1)]],
  [proto, "closed chosen_enum", [...NOT_INTEGERS, 1, "CLOSED_ZERO"]],
  [proto, "child group far_child timestamp value children by_int far_map", NOT_OBJECTS],
  [proto, "ints strings blobs leaves far_ints", NOT_LISTS],
  [fbs, "a_byte", [...NOT_INTEGERS, 128, -129]],
  [fbs, "a_ubyte", [256, -1]],
  [fbs, "a_short level", [32_768, -32_769]],
  [fbs, "a_long flags", [...NOT_INTEGERS, "9", 2n ** 64n]],
  [fbs, "point grid thing", NOT_OBJECTS],
  [fbs, "points pairs named things bools", NOT_LISTS],
];

for (const [subject, fields, values] of WRONG) {
  test(`a wrong value for ${fields}`, () => {
    for (const field of fields.split(" ")) {
      for (const value of values) assertUnwritable(subject, { child: { [field]: value } }, `child.${field}`);
    }
  });
}

test("a root that is no object", () => {
  for (const value of [...NOT_OBJECTS, null, undefined]) assertUnwritable(proto, value, "");
});

test("the path leads through lists, maps, structs and unions", () => {
  assertUnwritable(proto, { ints: [1, null, 3], far_ints: [1] }, "ints[1]");
  assertUnwritable(proto, { strings: Array(1) }, "strings[0]");
  assertUnwritable(proto, { blobs: [new Uint8Array(1), null] }, "blobs[1]");
  assertUnwritable(proto, { leaves: [{ id: 1 }, { id: 1, lax: 2 }] }, "leaves[1].lax");
  assertUnwritable(proto, { children: { a: {}, b: { far_ints: [0, -1] } } }, 'children["b"].far_ints[1]');
  assertUnwritable(proto, { children: { a: null } }, 'children["a"]');
  assertUnwritable(proto, { by_int: { 7: undefined } }, "by_int[7]");
  assertUnwritable(proto, { by_int: { "07": new Uint8Array(1) } }, 'by_int["07"]');
  assertUnwritable(proto, { by_int: { 2147483648: new Uint8Array(1) } }, "by_int[2147483648]");
  assertUnwritable(proto, { by_fixed: { 1: 5 } }, "by_fixed[1]");
  assertUnwritable(proto, { by_bool: { 1: 1 } }, 'by_bool["1"]');
  assertUnwritable(fbs, { grid: { points: [{}, { x: "1" }] } }, "grid.points[1].x");
  assertUnwritable(fbs, { grid: { bytes: [1, 2] } }, "grid.bytes");
  assertUnwritable(fbs, { points: [{}, null] }, "points[1]");
  assertUnwritable(fbs, { pairs: [{ key: 9, value: "" }, { key: 1 }] }, "pairs[0].value");
  assertUnwritable(fbs, { named: [{ name: "b" }, { name: 1 }, { name: "a" }] }, "named[1].name");
  assertUnwritable(fbs, { things: [{}, { Point: { on: 1 } }] }, "things[1].Point.on");
  assertUnwritable(fbs, { things: [null] }, "things[0]");
});

test("only one member of a oneof or a union is set", () => {
  assertUnwritable(fbs, { thing: { Text: "", M: {} } }, "thing");
  assertUnwritable(fbs, { thing: { Txet: "" } }, "thing", "unknownField");
  for (const wire of WIRES) {
    for (const other of [{ chosen_enum: 0 }, { chosen_far: 0 }]) {
      assertRefused(() => proto.write(wire, { chosen_string: "", ...other }), { message: /`choice`/ });
    }
    assert.equal(proto.read(wire, proto.write(wire, { chosen_string: null, chosen_far: 0 })).chosen_far, 0);
  }
});

test("a required field must be written", () => {
  assertUnwritable(proto, { leaves: [{ id: 0 }, { id: null }] }, "leaves[1].id", "missingField");
  assertUnwritable(cornersProto, { color: 0, count: 0 }, "far_flag", "missingField");
  const strict = { shape: { Blank: {} }, cell: {}, ints: [], bytes: new Uint8Array(0), label: { name: "" } };
  for (const name of Object.keys(strict)) {
    assertUnwritable(
      cornersFbs,
      { strict: { ...strict, [name]: undefined } },
      `strict.${name}`,
      "missingField",
    );
  }
  assertUnwritable(cornersFbs, { strict: { ...strict, shape: {} } }, "strict.shape", "missingField");
});

test("a required field must be read", () => {
  const expected = { kind: "missingField", path: "leaves[1].id" };
  assertRefused(() => proto.protobuf.decode(concat(delimited(30, hex("0801")), delimited(30, ""))), expected);
  assertRefused(() => proto.json.parse('{"leaves":[{"id":1},{}]}'), expected);
  const [leaf, empty] = [proto.other("Leaf"), proto.flatbuffers.encode({})];
  assertRefused(() => leaf.flatbuffers.decode(empty), { kind: "missingField", path: "id" });
  assertRefused(() => leaf.table.open(empty).id, { kind: "missingField", path: "id" });
});

test("a tag without a Protobuf number is written only in the other formats", () => {
  const value = { box: { Vec: "" }, boxes: [], tag: { Self: {} } };
  assertRefused(() => names.protobuf.encode(value), { kind: "invalidValue", path: "tag.Self" });
  const [json] = names.rust("flatbuffers", "plain", [names.flatbuffers.encode(value)]);
  assert.deepEqual(names.json.parse(json).tag, { Self: {} });
});

test("damaged input has its path and its byte", () => {
  for (const format of BINARY) {
    const bytes = Buffer.from(proto.write(format, { child: { far_child: { strings: ["", "mark"] } } }));
    const [offset, path] = [bytes.indexOf("mark"), "child.far_child.strings[1]"];
    const message = `${path}: the string is not valid UTF-8 (byte ${offset})`;
    assertRefused(() => proto.read(format, bytes.fill(0xff, offset, offset + 1)), { path, offset, message });
  }
  assertRefused(() => proto.protobuf.decode(hex("0801 9201 02 0f00")), {
    kind: "malformed",
    path: "child",
    offset: 5,
  });
  assertRefused(() => fbs.protobuf.decode(hex("08 8001")), {
    kind: "invalidValue",
    path: "a_byte",
    offset: 1,
  });
});

test("bad JSON has its kind and its path", () => {
  for (const [json, kind, path] of [
    ["{", "malformed", ""],
    ['{"child":{"other":1}}', "unknownField", "child"],
    ['{"opens":[0,"NOPE"]}', "unknownField", "opens[1]"],
    ['{"children":{"a":{"anInt32":1.5}}}', "invalidValue", 'children["a"].an_int32'],
    ['{"anInt32":1,"an_int32":1}', "invalidValue", "an_int32"],
    ['{"any":{"@type":"x/Nope"}}', "invalidValue", "any"],
  ]) {
    for (const style of STYLES) assertRefused(() => proto.read(style, json), { kind, path });
  }
});

test("input of the wrong type", () => {
  for (const input of [null, undefined, 7, [8, 1], new Uint16Array(8), new DataView(new ArrayBuffer(16))]) {
    for (const wire of WIRES) assertRefused(() => proto.read(wire, input), { kind: "invalidValue" });
    assertRefused(() => proto.table.open(input), { kind: "invalidValue" });
  }
});

test("a getter's own error is passed on, and the next message is unharmed", () => {
  const own = new TypeError("mine");
  const withGetter = (get) => Object.defineProperty({ text: "a" }, "child", { get });
  for (const format of BINARY) {
    const expected = proto.write(format, { text: "a" });
    assert.throws(
      () =>
        proto.write(
          format,
          withGetter(() => assert.fail(own)),
        ),
      (error) => error === own,
    );
    assert.throws(
      () =>
        proto.write(
          format,
          withGetter(() => proto.write(format, {})),
        ),
      TriwireError,
    );
    assert.deepEqual(proto.write(format, { text: "a" }), expected);
  }
  assert.ok(!(own instanceof TriwireError));
});

test("encodeInto refuses a bad value, target or offset", () => {
  for (const format of BINARY) {
    const { encode, encodeInto } = proto[format];
    const target = new Uint8Array(encode({ text: "abc" }).length).fill(9);
    assertRefused(() => encodeInto({ text: "abc" }, target, 1), { kind: "sizeLimit" });
    assertRefused(() => encodeInto({ text: "abc", an_int32: "" }, target), { path: "an_int32" });
    for (const offset of [-1, 0.5, 1000, "0"])
      assertRefused(() => encodeInto({}, target, offset), { kind: "invalidValue" });
    assertRefused(() => encodeInto({}, [0, 0]), { kind: "invalidValue" });
    assert.equal(encodeInto({ text: "abc" }, target), target.length);
  }
});
