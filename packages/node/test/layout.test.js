/** Where the parts of a FlatBuffer lie, which is more than any reader checks. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { concat, hex } from "./support/bytes.js";
import { assertRefused } from "./support/compare.js";
import { randomValues } from "./support/random.js";
import { RICH, schema } from "./support/schemas.js";
import { inline } from "./support/subject.js";

const MARK = 0x1122_3344_5566_7788n;
const MARK_BYTES = hex("8877665544332211");

const subject = await inline(
  "fbs",
  `struct Plain { mark:long; }
  struct Wide (force_align: 32) { mark:long; }
  struct Odd { a:byte; }
  table Inner { flag:bool; mark:long; }
  union Either { Plain, Wide, Odd, Inner }
  table M {
    before:string; flag:bool; small:short; odd:Either;
    mark:long; plain:Plain; wide:Wide; inner:Inner; either:Either; eithers:[Either];
    marks:[long]; plains:[Plain]; wides:[Wide]; forced:[long] (force_align: 128); bytes:[ubyte] (force_align: 16);
    nested:[ubyte] (nested_flatbuffer: "Inner"); flex:[ubyte] (flexbuffer); long:[ubyte] (vector64);
    after:string;
  }
  root_type M; file_identifier "LAYT";`,
);

const marked = { mark: MARK };
const ALIGNED = [
  [
    8,
    marked,
    { plain: marked },
    { inner: { flag: true, ...marked } },
    { marks: [MARK] },
    { plains: [marked] },
  ],
  [
    8,
    { either: { Plain: marked } },
    { either: { Inner: marked } },
    { flex: MARK_BYTES },
    { long: MARK_BYTES },
  ],
  [16, { bytes: concat(MARK_BYTES, [1]) }],
  [32, { wide: marked }, { wides: [marked] }, { either: { Wide: marked } }, { nested: MARK_BYTES }],
  [32, { eithers: [{ Odd: {} }, { Wide: marked }, {}, { Odd: {} }] }],
  [128, { forced: [MARK] }],
];

test("values are aligned from the start of the buffer, or of its size prefix", () => {
  for (const [alignment, ...values] of ALIGNED) {
    for (const value of values) {
      for (let length = 0; length < 40; length++) {
        const [text, odd] = ["x".repeat(length), length % 5 === 0 ? { Odd: { a: 1 } } : null];
        const message = {
          ...value,
          before: text,
          after: text + text,
          flag: length % 3 === 0,
          small: length & 4,
          odd,
        };
        const { encode, encodeStream } = subject.flatbuffers;
        for (const bytes of [encode(message), encodeStream([message])]) {
          const place = [Buffer.from(bytes).indexOf(MARK_BYTES) % alignment, bytes.length % alignment];
          assert.deepEqual(place, [0, 0], `${Object.keys(value)} with ${length} letters`);
        }
      }
    }
  }
});

test("the file identifier is written, may be missing, and may not be another", () => {
  const bytes = Buffer.from(subject.flatbuffers.encode({ small: 3 }));
  assert.equal(bytes.toString("latin1", 4, 8), "LAYT");
  assert.equal(subject.flatbuffers.decode(bytes.fill(0, 4, 8)).small, 3);
  for (const read of [subject.flatbuffers.decode, subject.table.open]) {
    assertRefused(() => read(bytes.fill("ELSE", 4, 8)), {
      kind: "malformed",
      offset: 4,
      message: /ELSE.*LAYT/,
    });
  }
});

for (const name of RICH) {
  test(`padding holds nothing of an earlier message: ${name}`, async () => {
    const rich = await schema(name);
    const after = (byte, value) => {
      subject.protobuf.encode({ bytes: new Uint8Array(60_000).fill(byte) });
      return rich.flatbuffers.encode(value);
    };
    for (const value of randomValues(rich, 7, 100)) assert.deepEqual(after(0xff, value), after(0, value));
  });
}
