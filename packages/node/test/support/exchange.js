/** Passes values to the Rust engine and back. */

import assert from "node:assert/strict";
import { toHex } from "./bytes.js";
import { assertSameJson, walk } from "./compare.js";

function assertSameBytes(actual, expected) {
  assert.equal(actual.length, expected.length);
  actual.forEach((bytes, at) => assert.equal(toHex(bytes), toHex(expected[at])));
}

export function exchangeProtobuf(subject, values) {
  const ours = values.map((value) => subject.protobuf.encode(value));
  assertSameBytes(ours, subject.rust("protobuf", "protobuf", ours));
  ours.forEach((bytes, at) => assert.deepEqual(subject.protobuf.decode(bytes), values[at]));
}

/** The layout is free and keyed vectors are sorted, so what counts is the Protobuf of each side's buffer. */
export function exchangeFlatBuffers(subject, values) {
  const { protobuf, flatbuffers, table, json } = subject;
  const theirs = subject.rust(
    "protobuf",
    "flatbuffers",
    values.map((value) => protobuf.encode(value)),
  );
  const expected = subject.rust("flatbuffers", "protobuf", theirs);
  const ours = values.map((value) => flatbuffers.encode(value));
  assertSameBytes(subject.rust("flatbuffers", "protobuf", ours), expected);
  for (const buffers of [theirs, ours]) {
    const decoded = buffers.map((bytes) => flatbuffers.decode(bytes));
    assertSameBytes(
      decoded.map((value) => protobuf.encode(value)),
      expected,
    );
    buffers.forEach((bytes, at) => assert.deepEqual(walk(json.shape, table.open(bytes)), decoded[at]));
  }
}

export function exchangeJson(subject, style, values, options = {}, flags = []) {
  const theirs = subject.rust(
    "protobuf",
    style,
    values.map((value) => subject.protobuf.encode(value)),
    flags,
  );
  const expected = subject.rust(style, "protobuf", theirs, flags);
  const ours = values.map((value) => subject.write(style, value, options));
  ours.forEach((text, at) => assertSameJson(text, theirs[at]));
  assertSameBytes(subject.rust(style, "protobuf", ours, flags), expected);
  for (const texts of [theirs, ours]) {
    assertSameBytes(
      texts.map((text) => subject.protobuf.encode(subject.read(style, text, options))),
      expected,
    );
  }
}
