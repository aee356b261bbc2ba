/** The official Protobuf conformance suite. conformance/README.md says what it needs. */

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { environment, generate, newFolder, REPOSITORY, run } from "../support/tools.js";

test("every test passes", () => {
  const include = environment("CONFORMANCE_INCLUDE");
  const [folder, own] = [join(include, "google/protobuf"), join(REPOSITORY, "conformance")];
  // What is only imported from that folder would be generated only as far as it is used.
  const schemas = readdirSync(folder).map((file) => join(folder, file));
  const module = generate(join(include, "conformance/conformance.proto"), [...schemas, "-I", include]);
  const flags = ["--enforce_recommended", "--maximum_edition", "2023"];
  const [runner, ...before] = environment("CONFORMANCE_RUNNER").split(" ");
  const { stdout, stderr } = run(runner, [...before, ...flags, join(own, "js/testee.mjs")], {
    cwd: newFolder(),
    env: { ...process.env, CONFORMANCE_MODULE: module },
  });
  assert.deepEqual(`${stdout}${stderr}`.match(/\d+ successes.*/g), [
    "5649 successes, 0 skipped, 0 expected failures, 0 unexpected failures.",
    "0 successes, 909 skipped, 0 expected failures, 0 unexpected failures.",
  ]);
});
