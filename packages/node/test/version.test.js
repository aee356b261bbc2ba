/** Generated code runs only with the runtime of its own version. */

import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { buildSync } from "esbuild";
import { version } from "triwire/v1";
import { generate, newFolder, PACKAGE } from "./support/tools.js";

const SCHEMA = join(PACKAGE, "test/schemas/chat.proto");

test("the runtime knows the version of its package", () => {
  assert.equal(version, JSON.parse(readFileSync(join(PACKAGE, "package.json"))).version);
});

test("a copy of the runtime serves, unless it is of another version", async () => {
  const withCopy = (change) => {
    const folder = newFolder();
    cpSync(join(PACKAGE, "dist/esm"), folder, { recursive: true });
    const file = join(folder, "version.js");
    writeFileSync(file, change(readFileSync(file, "utf8")));
    return import(pathToFileURL(generate(SCHEMA, ["--runtime", "./v1.js"], folder)));
  };
  assert.equal((await withCopy((text) => text)).NoteProtobuf.encode({ id: 1 }).length, 2);
  await assert.rejects(
    withCopy((text) => text.replace(version, "9.0.0")),
    {
      message:
        /runtime is 9\.0\.0\. Generate it again .*triwire gen chat\.proto --lang js -o FOLDER --runtime \.\/v1\.js$/,
    },
  );
});

test("a runtime that has no version is that of 0.1", async () => {
  const module = generate(SCHEMA, ["--runtime", "data:text/javascript,export{}"]);
  await assert.rejects(import(pathToFileURL(module)), { message: /runtime is 0\.1\. Generate it again/ });
});

test("code of version 0.1 is told to be generated again, whatever a bundler keeps of it", async () => {
  for (const call of ["slabView()", "protobuf(0, 0)", "flatBuffers(0, 0)", "json({})", "openTable()"]) {
    const stdin = {
      contents: `import * as tw from "triwire/v1"; export const it = tw.${call};`,
      resolveDir: PACKAGE,
    };
    const outfile = join(newFolder(), "old.mjs");
    buildSync({ stdin, bundle: true, format: "esm", outfile });
    await assert.rejects(import(pathToFileURL(outfile)), { message: /Generate it again .*triwire gen / });
  }
});
