/** The options of JSON. `differential.test.js` holds them to the engine on random values. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertRefused } from "./support/compare.js";
import { inline } from "./support/subject.js";

const subject = await inline(
  "proto",
  `syntax = "proto3";
  enum Kind { NONE = 0; CALL = 1; }
  message M { bytes trace_id = 1; Kind kind = 2; repeated M links = 3; optional int32 code = 4; uint64 at = 5; }`,
);
const { json, protobuf } = subject;
const span = { trace_id: Uint8Array.of(0xc0, 0xde), kind: 1 };

test("each option changes its own part", () => {
  assert.equal(
    json.stringify(span, { defaults: true }),
    '{"traceId":"wN4=","kind":"CALL","links":[],"at":"0"}',
  );
  assert.equal(json.stringify(span, { enumNumbers: true }), '{"traceId":"wN4=","kind":1}');
  assert.equal(json.stringify(span, { hex: ["trace_id"] }), '{"traceId":"c0de","kind":"CALL"}');
});

test("pretty is laid out as the engine does it", () => {
  const value = { ...span, links: [{}], at: 2n ** 63n };
  const flags = ["--from=protobuf", "--to=json", "--json-style=plain", "--pretty", "--defaults"];
  assert.equal(
    `${json.stringify(value, { style: "plain", pretty: true, defaults: true })}\n`,
    String(Buffer.from(subject.convert(flags, protobuf.encode(value)))),
  );
});

test("hex is checked", () => {
  const hex = ["trace_id"];
  assert.deepEqual(json.parse('{"traceId":"C0de"}', { hex }).trace_id, span.trace_id);
  for (const bad of ['"wN4="', '"c0d"', '"+1"', "12", "[1]"]) {
    assertRefused(() => json.parse(`{"traceId":${bad}}`, { hex }), {
      kind: "invalidValue",
      path: "trace_id",
    });
  }
  assert.throws(() => json.parse("{}", { hex: ["trace_di"] }), {
    name: "RangeError",
    message: /mean "trace_id"/,
  });
  assert.throws(() => json.stringify({}, { hex: "trace_id" }), { name: "RangeError", message: /an array/ });
});
