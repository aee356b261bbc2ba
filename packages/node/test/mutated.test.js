/** Damaged input throws only the package's error, and gets the verdict of the Rust engine. */

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { concat } from "./support/bytes.js";
import { attempt, walk } from "./support/compare.js";
import { Random, randomValues } from "./support/random.js";
import { RICH, schema } from "./support/schemas.js";
import { BINARY, STYLES } from "./support/subject.js";
import { assertSameVerdicts } from "./support/verdicts.js";

const SEED = Number(process.env.SEED ?? 2);
const TOKENS = ["null", "true", "-1", "0.5", "1e30", '""', '"x"', '"7"', "[]", "{}", "[null]", '"\\ud800"'];

function mutateBytes(random, original) {
  const [bytes, at] = [original.slice(), random.below(original.length)];
  return random.pick([
    () => bytes.fill(random.below(256), at, at + 1),
    () => bytes.fill(bytes[at] ^ (1 << random.below(8)), at, at + 1),
    () => bytes.fill(bytes[at & ~1] + random.pick([-4, -2, -1, 1, 2, 4]), at & ~1, (at & ~1) + 1),
    () => bytes.fill(random.pick([0, 0x7f, 0x80, 0xff]), at, at + random.pick([1, 2, 4, 11])),
    () => bytes.copyWithin(at & ~3, random.below(bytes.length) & ~3, (at & ~3) + 4),
    () => bytes.slice(0, at),
    () => concat(bytes.subarray(0, at), random.bytes(1), bytes.subarray(at)),
  ])();
}

/** Mostly by whole tokens, since the native parser refuses the rest. */
function mutateJson(random, text) {
  const tokens = text.match(/"(?:[^"\\]|\\.)*"|[\w.+-]+|./gsu);
  const places = tokens.flatMap((token, at) => (/^["\w-]/.test(token) ? [at] : []));
  const at = random.pick([random.below(tokens.length), ...random.list(5, () => random.pick(places) ?? 0)]);
  tokens[at] = random.pick([random.pick(TOKENS), tokens[random.pick(places) ?? 0], `[${tokens[at]}]`]);
  return tokens.join("");
}

function assertMixed({ accepted, refused }) {
  assert.ok(accepted > 10 && refused > 10, `${accepted} are accepted, and ${refused} refused`);
}

for (const name of RICH) {
  const subject = await schema(name);
  const values = randomValues(subject, SEED, 50, 1);
  const mutants = (wire, mutate, each) => {
    const [random, inputs] = [new Random(SEED), values.map((value) => subject.write(wire, value))];
    return inputs.flatMap((input) => random.list(each, () => mutate(random, input)));
  };
  describe(name, () => {
    for (const format of BINARY) {
      test(format, () => assertMixed(assertSameVerdicts(subject, format, mutants(format, mutateBytes, 40))));
    }
    for (const style of STYLES) {
      test(`${style} JSON`, () =>
        assertMixed(assertSameVerdicts(subject, style, mutants(style, mutateJson, 15))));
    }

    test("messages that follow each other are merged", () => {
      const inputs = values.map((value) => subject.protobuf.encode(value));
      const merged = inputs.flatMap((first) => inputs.slice(0, 6).map((second) => concat(first, second)));
      assert.equal(assertSameVerdicts(subject, "protobuf", merged).accepted, merged.length);
    });

    test("in place, it reads all that decode does", () => {
      const counts = { accepted: 0, refused: 0 };
      for (const bytes of mutants("flatbuffers", mutateBytes, 20)) {
        const { error } = attempt(() => walk(subject.json.shape, subject.table.open(bytes)));
        // The getter of a union checks the slot of its value even if the tag is NONE.
        if (error && !/\b(thing|wide|shape): a value reaches past/.test(error.message)) {
          assert.ok(attempt(() => subject.flatbuffers.decode(bytes)).error, error.message);
        }
        counts[error ? "refused" : "accepted"]++;
      }
      assertMixed(counts);
    });
  });
}
