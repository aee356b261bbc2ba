/** No writer passes over data in a caller's object. */

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { assertRefused } from "./support/compare.js";
import { schema } from "./support/schemas.js";
import { inline, WIRES } from "./support/subject.js";

const [proto, fbs, hazards] = await Promise.all(
  ["everything.proto", "everything.fbs", "hazards.proto"].map(schema),
);
const small = await inline(
  "proto",
  `syntax = "proto3"; import "google/protobuf/struct.proto"; import "google/protobuf/wrappers.proto";
  message Nothing {}
  message M {
    int64 message_id = 1; string text = 2; google.protobuf.Struct extra = 3; google.protobuf.Int32Value count = 4;
    map<string, int32> sizes = 5; Nothing nothing = 6;
  }`,
);

/** An instance of a class that has these as getters. */
function withGetters(values) {
  class Base {
    method() {}
  }
  for (const [name, value] of Object.entries(values))
    Object.defineProperty(Base.prototype, name, { get: () => value });
  return new (class extends Base {})();
}

const KINDS = [
  (values) => values,
  withGetters,
  Object.create,
  (values) => Object.assign(Object.create(null), values),
];

for (const wire of WIRES) {
  describe(wire, () => {
    const kind = "unknownField";

    test("a key that the schema lacks is refused, with the nearest field", () => {
      for (const make of KINDS) {
        for (const [subject, key, near] of [
          [small, "messageId", "message_id"],
          [small, "txet", "text"],
          [proto, "someBytes", "some_bytes"],
        ]) {
          const message = new RegExp(`"${key}".* Did you mean "${near}"\\?.*ignoreUnknown`);
          const expected = subject.write(wire, { text: "a" });
          assertRefused(() => subject.write(wire, make({ text: "a", [key]: 0 })), { kind, message });
          assert.deepEqual(
            subject.write(wire, make({ text: "a", [key]: 0 }), { ignoreUnknown: true }),
            expected,
          );
          assert.deepEqual(subject.write(wire, make({ text: "a", [key]: undefined })), expected);
        }
      }
      assertRefused(() => small.write(wire, { quantity: 1 }), { message: /field\. To drop/ });
    });

    test("wherever it is", () => {
      for (const [subject, value, path] of [
        [small, { extra: { mode: "fast" } }, "extra"],
        [proto, { value: { bool_value: true, mode: 1 } }, "value"],
        [small, { count: { count: 1 } }, "count"],
        [small, { nothing: { a: 1 } }, "nothing"],
        [proto, { timestamp: { millis: 1 } }, "timestamp"],
        [proto, { any: { "@type": "x/M" } }, "any"],
        [proto, { far_child: { other: 1 } }, "far_child"],
        [proto, { leaves: [{ id: 1 }, { id: 1, other: 1 }] }, "leaves[1]"],
        [fbs, { grid: { corner: { other: 1 } } }, "grid.corner"],
        [fbs, { things: [{}, { Txet: "" }] }, "things[1]"],
      ]) {
        assertRefused(() => subject.write(wire, value), { kind, path });
        assert.ok(subject.write(wire, value, { ignoreUnknown: true }));
      }
    });

    test("what an object inherits is written", () => {
      for (const make of KINDS) {
        for (const [subject, build] of [
          [small, (make) => make({ text: "a", sizes: make({ b: 1, a: 2 }) })],
          [fbs, (make) => make({ thing: make({ Text: "a" }), things: [make({ Point: make({ x: 1 }) })] })],
          [hazards, (make) => make({ toString: 5 })],
        ]) {
          assert.deepEqual(subject.write(wire, build(make)), subject.write(wire, build(KINDS[0])));
        }
      }
    });

    test("methods are no data", () => {
      const [value, expected] = [
        Object.assign(Object.create({ method() {} }), { text: "a" }),
        small.write(wire, { text: "a" }),
      ];
      assert.deepEqual(small.write(wire, value), expected);
    });
  });
}
