/** The engine's golden cases, whose bytes come from protoc and flatc. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { hex } from "./support/bytes.js";
import { assertSameJson, walk } from "./support/compare.js";
import { BINARY, inline, STYLES, WIRES } from "./support/subject.js";
import { REPOSITORY } from "./support/tools.js";

function cases(language) {
  const path = join(REPOSITORY, `crates/triwire-dynamic/tests/engine/golden/${language}.txt`);
  const text = readFileSync(path, "utf8").trim().replaceAll(',\n  "', ',"').replaceAll("\n  ", " ");
  const entry = (line) => /^(.*?): (.*)/.exec(line).slice(1);
  return text.split("\n\n").map((lines) => Object.fromEntries(lines.split("\n").map(entry)));
}

for (const language of ["proto", "fbs"]) {
  for (const golden of cases(language)) {
    test(`.${language}: ${golden.case}`, async () => {
      const text = golden[`.${language}`] + (language === "fbs" ? " root_type M;" : "");
      const subject = await inline(language, text);
      const message = (wire) => (BINARY.includes(wire) ? hex(golden[wire]) : golden[wire]);
      const values = WIRES.map((wire) => subject.read(wire, message(wire)));
      values.push(walk(subject.json.shape, subject.table.open(message("flatbuffers"))));
      for (const value of values) {
        assert.deepEqual(subject.write("protobuf", value), message("protobuf"));
        for (const style of STYLES) assertSameJson(subject.write(style, value), golden[style]);
      }
      const buffers = values.map((value) => subject.write("flatbuffers", value));
      for (const bytes of subject.rust("flatbuffers", "protobuf", buffers)) {
        assert.deepEqual(bytes, message("protobuf"));
      }
    });
  }
}
