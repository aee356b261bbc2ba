/** Today's JavaScript reads what each release stored. */

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { generate, REPOSITORY } from "./support/tools.js";

const RELEASES = join(REPOSITORY, "releases");
const versions = readdirSync(RELEASES).filter((name) => /^\d/.test(name));

test("there is a release", () => assert.ok(versions.includes("0.1")));

for (const folder of versions.flatMap((version) => [`${version}/proto`, `${version}/fbs`])) {
  test(folder, async () => {
    const frozen = (name) => join(RELEASES, folder, "frozen", name);
    const stored = (name) => new Uint8Array(readFileSync(frozen(name)));
    const module = generate(join(RELEASES, folder, `schema.${basename(folder)}`));
    const { MProtobuf, MFlatBuffers, MJson, MTable } = await import(pathToFileURL(module));

    // The `.fbs` has a bare FlexBuffer, for which JavaScript has no `plain` form.
    const styles = folder.endsWith("fbs") ? ["proto"] : ["proto", "plain"];
    const values = [
      MProtobuf.decode(stored("message.protobuf")),
      MFlatBuffers.decode(stored("message.flatbuffers")),
      ...MProtobuf.decodeStream(stored("message.protobuf-stream")),
      ...MFlatBuffers.decodeStream(stored("message.flatbuffers-stream")),
      ...styles.map((style) => MJson.parse(readFileSync(frozen(`${style}.json`), "utf8"), { style })),
    ];
    for (const value of values) {
      const again = MFlatBuffers.decode(MFlatBuffers.encode(value));
      assert.deepEqual(MProtobuf.encode(again), stored("message.protobuf"));
    }
    assert.equal(MTable.open(stored("message.flatbuffers")).strings.at(1), values[0].strings[1]);
  });
}
