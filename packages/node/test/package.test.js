/** The package as a project gets it. */

import assert from "node:assert/strict";
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { buildSync } from "esbuild";
import { PATHS } from "./support/schemas.js";
import { generate, PACKAGE, REPOSITORY, run, TSC } from "./support/tools.js";
import { assertWellTyped, STRICT } from "./support/types.js";

/** Outside the package, so that `triwire` can only be the one that is installed. */
const root = mkdtempSync(join(tmpdir(), "triwire-"));
after(() => rmSync(root, { recursive: true }));

/** Packing builds anew, so it is done in a copy while other tests use the build. */
function pack() {
  const copy = join(root, "packages/node");
  const isSource = (name) => !["dist", "node_modules", "test"].includes(name);
  for (const name of readdirSync(PACKAGE).filter(isSource)) {
    cpSync(join(PACKAGE, name), join(copy, name), { recursive: true });
  }
  for (const name of readdirSync(REPOSITORY).filter((name) => name.startsWith("LICENSE-"))) {
    cpSync(join(REPOSITORY, name), join(root, name), { dereference: true });
  }
  symlinkSync(join(PACKAGE, "node_modules"), join(copy, "node_modules"));
  return join(copy, String(run("npm", ["pack", "--silent"], { cwd: copy }).stdout).trim());
}

const project = join(root, "project");
mkdirSync(project);
writeFileSync(join(project, "package.json"), "{}");
run("npm", ["install", "--offline", "--no-audit", "--no-fund", pack()], { cwd: project });
generate(join(PACKAGE, "test/schemas/chat.proto"), [], project);
const require = createRequire(join(project, "package.json"));

test("it brings its licences, and no other package", () => {
  const names = (folder) => readdirSync(join(project, folder)).filter((name) => !name.startsWith("."));
  assert.deepEqual(names("node_modules"), ["triwire"]);
  assert.deepEqual(names("node_modules/triwire/dist"), ["LICENSE-APACHE", "LICENSE-MIT", "cjs", "esm"]);
});

test("TypeScript uses it by import and by require, and catches mistakes", async () => {
  cpSync(join(PACKAGE, "test/project"), project, { recursive: true });
  const files = ["imports.mts", "requires.cts"];
  writeFileSync(join(project, "tsconfig.json"), JSON.stringify({ compilerOptions: STRICT, files }));
  run(process.execPath, [TSC, "-p", project]);
  const json = '{"id":1152921504606846976,"author":{"name":"Ada"},"kind":"PICTURE"}';
  assert.deepEqual(await require("./requires.cjs")(), [
    "1152921504606846976",
    json,
    "Ada",
    "Ada",
    true,
    true,
  ]);
});

test("the declarations of the test schemas compile, whatever their names", () => {
  assertWellTyped(PATHS.map((path) => generate(path)));
});

function bundle(name, module = "./chat.mjs") {
  const stdin = { contents: `export { ${name} } from "${module}";`, resolveDir: project };
  return buildSync({ stdin, bundle: true, format: "cjs", write: false }).outputFiles[0].text;
}

test("a bundle has only the codec that is imported, and works", () => {
  const MARKS = {
    NoteProtobuf: /(read|write)Protobuf\$/,
    NoteFlatBuffers: /readTable\$|FlatBuffersReader/,
    NoteJson: /shape\$|JsonReader/,
  };
  for (const name of Object.keys(MARKS)) {
    const code = bundle(name);
    const kept = Object.keys(MARKS).filter((it) => MARKS[it].test(code));
    assert.deepEqual(kept, [name]);
    assert.doesNotMatch(code, /Room|NoteTable|gRPC/);
    writeFileSync(join(project, `${name}.cjs`), code);
    const { encode, decode, stringify = encode, parse = decode } = require(`./${name}.cjs`)[name];
    assert.equal(parse(stringify({ author: { name: "Ada" } })).author.name, "Ada");
  }
});

test("a bundle has only the framing that is imported", () => {
  const MARKS = {
    grpc: /gRPC/,
    tfrecord: /REMAINDERS/,
    base64: /URL_SAFE/,
    hex: /HEX_VALUES/,
    confluent: /Confluent/,
  };
  for (const name of Object.keys(MARKS)) {
    const code = bundle(name, "triwire/framings");
    assert.deepEqual(
      Object.keys(MARKS).filter((it) => MARKS[it].test(code)),
      [name],
    );
  }
});

test("the example of the manual prints what the manual shows", () => {
  const manual = readFileSync(join(REPOSITORY, "docs/javascript.md"), "utf8");
  cpSync(join(REPOSITORY, "examples/processes"), project, { recursive: true });
  generate(join(project, "jobs.proto"), [], join(project, "generated"));
  const printed = String(run(process.execPath, ["parent.mjs"], { cwd: project }).stdout);
  assert.equal(printed, /```text\n([^`]*)```/.exec(manual)[1]);
  const [, body] = readFileSync(join(project, "child.mjs"), "utf8").split(/;\n\n(.*)/s);
  assert.ok(manual.includes(body));
});
