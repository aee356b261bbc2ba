/** Text of every length around the points where the runtime changes its method. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { concat, delimited, hex } from "./support/bytes.js";
import { assertRefused, attempt } from "./support/compare.js";
import { exchangeFlatBuffers, exchangeProtobuf } from "./support/exchange.js";
import { Random } from "./support/random.js";
import { BINARY, inline, WIRES } from "./support/subject.js";

const subject = await inline("proto", 'syntax = "proto3"; message M { repeated string texts = 1; }');
const message = (...texts) => ({ texts });
const range = (from, to) => Array.from({ length: to - from }, (_, index) => from + index);

const LETTERS = ["a", "\0", "\x7f", "é", "語", "\ufeff", "\ufffd", "😀"];
const LENGTHS = [...range(0, 140), ...range(190, 205), ...range(254, 260)];
const LONG = [5461, 8192, 8448, 10_922, 16_383, 21_845, 32_768, 65_536, 131_072];

test("short strings in every script, alone and among others", () => {
  const shapes = (letter, length) => {
    const plain = "x".repeat(length);
    return [letter.repeat(length), letter + plain, plain + letter];
  };
  const texts = LETTERS.flatMap((letter) => LENGTHS.flatMap((length) => shapes(letter, length)));
  const values = [...texts.map((text) => message(text)), message(...texts)];
  for (const value of values) {
    const expected = concat(...value.texts.map((text) => delimited(1, text)));
    assert.deepEqual(subject.protobuf.encode(value), expected);
    assert.deepEqual(subject.protobuf.decode(expected), value);
  }
  exchangeFlatBuffers(subject, values);
});

test("long strings", () => {
  const lengths = LONG.flatMap((length) => range(length - 1, length + 2));
  const values = ["a", "é", "\ufeff", "😀"].map((letter) =>
    message(...lengths.map((it) => letter.repeat(it))),
  );
  exchangeProtobuf(subject, values);
  exchangeFlatBuffers(subject, values);
});

test("strings that start and end at every place around the edge of a block", () => {
  const random = new Random(3);
  const letters = String.fromCharCode(...random.list(600, () => random.below(128)));
  for (const before of range(8170, 8200)) {
    for (const length of [0, 1, 5, ...range(250, 280)]) {
      const value = message(
        "é".repeat(before >> 1) + "x".repeat(before & 1),
        letters.slice(0, length),
        "end",
      );
      assert.deepEqual(subject.protobuf.decode(subject.protobuf.encode(value)), value);
    }
  }
});

test("a lone surrogate is refused wherever it is", () => {
  for (const length of [0, 1, 94, 95, 96, 97, 11_000]) {
    for (const bad of ["\ud800", "\udc00", "\udfff\ud800", "\ud800\ud800", "😀\udc00", "\ud800😀"]) {
      for (const text of [bad + "a".repeat(length), "a".repeat(length) + bad]) {
        for (const wire of WIRES) {
          assertRefused(() => subject.write(wire, message("", text)), {
            kind: "invalidValue",
            path: "texts[1]",
          });
        }
      }
    }
  }
});

test("bytes are refused just when the platform's decoder refuses them", () => {
  const decoder = new TextDecoder("utf-8", { fatal: false, ignoreBOM: true });
  const [random, edges] = [
    new Random(4),
    hex("00 41 7f 80 8f 90 9f a0 bf c0 c1 c2 df e0 ed ef f0 f4 f5 f8 ff"),
  ];
  for (let round = 0; round < 20_000; round++) {
    const odd = random.list(1 + random.below(4), () => random.pick(edges));
    const bytes = concat("a".repeat(random.pick([0, 0, 3, 100, 300])), odd, "z".repeat(random.below(2)));
    const text = decoder.decode(bytes);
    const { value } = attempt(() => subject.protobuf.decode(concat(delimited(1, bytes), hex("8001 00"))));
    assert.equal(value?.texts[0], Buffer.from(text).equals(bytes) ? text : undefined);
  }
});

test("what was decoded does not change with its input, or with the next message", () => {
  for (const format of BINARY) {
    const bytes = subject.write(format, message("a".repeat(300), "é"));
    const value = subject.read(format, bytes);
    bytes.fill(0);
    subject.read(format, subject.write(format, message("b".repeat(300), "ü")));
    assert.deepEqual(value, message("a".repeat(300), "é"));
  }
});
