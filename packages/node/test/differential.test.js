/** Random values of every test schema mean the same to the Rust engine. */

import { describe, test } from "node:test";
import { exchangeFlatBuffers, exchangeJson, exchangeProtobuf } from "./support/exchange.js";
import { randomValues } from "./support/random.js";
import { ALL, RICH, schema } from "./support/schemas.js";
import { STYLES } from "./support/subject.js";

const HEX = { "everything.proto": ["someBytes", "blobs", "by_int", "value"], "everything.fbs": ["bytes"] };

for (const name of ALL) {
  const subject = await schema(name);
  const values = randomValues(subject, 1, RICH.includes(name) ? 120 : name.startsWith("large") ? 8 : 40);
  describe(name, () => {
    test("Protobuf", () => exchangeProtobuf(subject, values));
    test("FlatBuffers", () => exchangeFlatBuffers(subject, values));
    for (const style of STYLES) {
      // Random bytes are no FlexBuffer.
      const isLimited = name === "marked.fbs" && style === "plain";
      const suitable = isLimited
        ? values.map((value) => ({ ...value, one: null, many: null, opens: null }))
        : values;
      test(`JSON in the ${style} style`, () => exchangeJson(subject, style, suitable));
      test(`JSON in the ${style} style, with options`, () => {
        const hex = HEX[name] ?? [];
        const flags = ["--defaults", "--enum-numbers", ...hex.map((field) => `--hex=${field}`)];
        exchangeJson(subject, style, suitable, { defaults: true, enumNumbers: true, hex }, flags);
      });
    }
  });
}
