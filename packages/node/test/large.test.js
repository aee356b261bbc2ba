/** Messages that outgrow the slab in which encoders write. */

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { concat } from "./support/bytes.js";
import { exchangeFlatBuffers, exchangeJson, exchangeProtobuf } from "./support/exchange.js";
import { randomValues } from "./support/random.js";
import { schema } from "./support/schemas.js";
import { BINARY } from "./support/subject.js";

const SLAB = 128 << 10;

/** For each schema, a message that is mostly so many bytes. */
const FILLERS = {
  "everything.proto": (size) => ({ some_bytes: new Uint8Array(size) }),
  "everything.fbs": (size) => ({ signed_bytes: new Uint8Array(size) }),
  "corners.proto": (size) => ({ color: 0, count: 0, far_flag: true, blob: new Uint8Array(size) }),
  "corners.fbs": (size) => ({ long_nested: new Uint8Array(size) }),
};

for (const [name, filler] of Object.entries(FILLERS)) {
  const subject = await schema(name);
  describe(name, () => {
    for (const format of BINARY) {
      // A stream is written from its end, so the fillers leave only part of the slab to the record before them.
      test(`${format} is the same wherever the edge of the slab falls`, () => {
        const codec = subject[format];
        const fixed = [filler(SLAB / 2), filler(SLAB / 4)];
        const free = SLAB - codec.encodeStream([filler(0), ...fixed]).length;
        const values = randomValues(subject, 5, 24, 2).filter((_, index) => index % 3 === 2);
        for (const value of values) {
          const alone = codec.encodeStream([value]);
          const step = 1 + 2 * (alone.length >> 8);
          for (let left = 0; left < Math.min(alone.length + 400, free); left += step) {
            const stream = codec.encodeStream([value, filler(free - left), ...fixed]);
            assert.equal(
              Buffer.compare(stream.subarray(0, alone.length), alone),
              0,
              `${left} bytes are left`,
            );
          }
        }
      });
    }
  });
}

function exchange(subject, values) {
  exchangeProtobuf(subject, values);
  exchangeFlatBuffers(subject, values);
}

/** A message in which the fields that are named repeat their elements. */
function stretched(subject, names, length) {
  const values = randomValues(subject, 6, 200, 1);
  const elements = (name) => values.flatMap((value) => value[name] ?? []);
  const stretch = (list) => Array.from({ length }, (_, index) => list[index % list.length]);
  return { ...values[0], ...Object.fromEntries(names.map((name) => [name, stretch(elements(name))])) };
}

test("long lists of a .proto, above 1023 too", async () => {
  const subject = await schema("everything.proto");
  const numbers = stretched(subject, ["ints", "expanded", "fixeds", "doubles", "bools", "far_ints"], 70_000);
  const others = stretched(subject, ["strings", "blobs", "leaves", "groups", "wrapped", "[notes]"], 6000);
  const entries = Array.from({ length: 15_000 }, (_, index) => [`key ${index}`, index]);
  const [empty] = randomValues(subject, 6, 1);
  const far = { ...others, far_child: { ...empty, some_bytes: new Uint8Array(3 * SLAB + 1).fill(7) } };
  exchange(subject, [numbers, far, { ...empty, far_map: Object.fromEntries(entries) }]);
  exchangeJson(subject, "proto", [far]);
});

test("long vectors of a .fbs", async () => {
  const subject = await schema("everything.fbs");
  exchange(subject, [
    stretched(subject, ["shorts", "ulongs", "far_ints"], 70_000),
    stretched(subject, ["points", "long_points", "pairs", "named", "things", "children"], 2500),
  ]);
});

test("encodeInto puts a large message where it is told", async () => {
  const subject = await schema("everything.proto");
  const value = {
    strings: Array(9000).fill("twenty letters, or so"),
    some_bytes: new Uint8Array(SLAB).fill(1),
  };
  for (const format of BINARY) {
    const bytes = subject.write(format, value);
    const target = new Uint8Array(bytes.length + 5).fill(9);
    assert.equal(subject[format].encodeInto(value, target, 3), bytes.length);
    assert.deepEqual(target, concat([9, 9, 9], bytes, [9, 9]));
  }
});
