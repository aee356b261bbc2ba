/** The programs and the folders that the tests use. */

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, rmSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const PACKAGE = fileURLToPath(new URL("../..", import.meta.url));
export const REPOSITORY = resolve(PACKAGE, "../..");
export const TSC = join(PACKAGE, "node_modules/typescript/bin/tsc");

const TARGET = resolve(REPOSITORY, process.env.CARGO_TARGET_DIR ?? "target");
export const TRIWIRE = process.env.TRIWIRE || join(TARGET, "debug/triwire");

/** Test files run side by side, so each has its own. */
const scratch = join(PACKAGE, "test/generated", basename(process.argv[1], ".test.js"));
rmSync(scratch, { recursive: true, force: true });
let folders = 0;

/** It lies within the package, so a module in it can import `triwire`. */
export function newFolder() {
  const folder = join(scratch, String(++folders));
  mkdirSync(folder, { recursive: true });
  return folder;
}

export function environment(name) {
  assert.ok(process.env[name], `${name} is not set`);
  return process.env[name];
}

/** Runs a program that must succeed. */
export function run(program, args, options) {
  const done = spawnSync(program, args, { maxBuffer: 1 << 30, timeout: 300_000, ...options });
  assert.ifError(done.error);
  if (done.status !== 0) {
    assert.fail(`${program} ${args.join(" ")} failed:\n${`${done.stdout}${done.stderr}`.slice(-8000)}`);
  }
  return done;
}

export function triwire(args, input) {
  return run(TRIWIRE, args, { input });
}

/** Returns the path of the module. */
export function generate(schema, flags = [], folder = newFolder()) {
  triwire(["gen", schema, "--lang", "js", "-o", folder, ...flags]);
  return join(folder, basename(schema).replace(/\.\w+$/, ".mjs"));
}
