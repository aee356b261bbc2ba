/** The JavaScript that each release generated runs on today's runtime, and reads what that release stored. */

import assert from "node:assert/strict";
import { copyFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { newFolder, REPOSITORY } from "./support/tools.js";

const RELEASES = join(REPOSITORY, "releases");
const versions = readdirSync(RELEASES).filter((name) => /^\d/.test(name));

function importFrozen(folder) {
  const copy = join(newFolder(), "schema.mjs");
  copyFileSync(join(RELEASES, folder, "frozen/schema.mjs"), copy);
  return import(pathToFileURL(copy));
}

test("there is a release", () => assert.ok(versions.includes("0.1")));

for (const folder of versions.flatMap((version) => [`${version}/proto`, `${version}/fbs`])) {
  test(folder, async () => {
    const frozen = (name) => join(RELEASES, folder, "frozen", name);
    const stored = (name) => new Uint8Array(readFileSync(frozen(name)));
    const { MProtobuf, MFlatBuffers, MJson, MTable } = await importFrozen(folder);

    // The `.fbs` has a bare FlexBuffer, for which JavaScript has no `plain` form.
    const styles = folder.endsWith("fbs") ? ["proto"] : ["proto", "plain"];
    const values = [
      MProtobuf.decode(stored("message.protobuf")),
      MFlatBuffers.decode(stored("message.flatbuffers")),
      ...styles.map((style) => MJson.parse(readFileSync(frozen(`${style}.json`), "utf8"), { style })),
    ];
    for (const value of values) {
      const again = MFlatBuffers.decode(MFlatBuffers.encode(value));
      assert.deepEqual(MProtobuf.encode(again), stored("message.protobuf"));
    }
    assert.equal(MTable.open(stored("message.flatbuffers")).strings.at(1), values[0].strings[1]);
  });
}

for (const version of versions) {
  test(`${version}/options`, async () => {
    const { OrderFlatBuffers } = await importFrozen(`${version}/options`);

    const codes = [2, 1].map((digit) => ({ digits: new Array(40).fill(digit) }));
    const order = OrderFlatBuffers.decode(OrderFlatBuffers.encode({ constructor: "Ada", codes }));
    assert.deepEqual([order.constructor, order.codes.map((code) => code.digits[0])], ["Ada", [1, 2]]);
  });
}
