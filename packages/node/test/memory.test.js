/** With the default limits, honest input is read and a bomb is refused, both within their memory. */

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { JOBS } from "./support/jobs.js";
import { generate, newFolder, PACKAGE, run } from "./support/tools.js";

for (const [name, { proto, fbs, outcome, most }] of Object.entries(JOBS)) {
  test(name, (context) => {
    const schema = join(newFolder(), proto === undefined ? "m.fbs" : "m.proto");
    writeFileSync(schema, proto ?? fbs);
    const command = ["--expose-gc", join(PACKAGE, "test/support/measure.js"), generate(schema), name];
    const measured = JSON.parse(run(process.execPath, command).stdout);
    context.diagnostic(`${Math.round(measured.peak)} MiB`);
    assert.deepEqual(measured.outcome, outcome);
    assert.ok(measured.peak < most, `${measured.peak} MiB`);
  });
}
