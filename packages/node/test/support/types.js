import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { newFolder, run, TSC } from "./tools.js";

/** As strict as a project may be, and with no types of Node's or of the DOM's. */
export const STRICT = {
  strict: true,
  exactOptionalPropertyTypes: true,
  skipLibCheck: false,
  module: "nodenext",
  target: "es2022",
  lib: ["es2022"],
  types: [],
};

/** Compiles the declarations of generated modules. */
export function assertWellTyped(modules) {
  const folder = newFolder();
  const files = modules.map((path) => path.replace(/mjs$/, "d.mts"));
  writeFileSync(join(folder, "tsconfig.json"), JSON.stringify({ compilerOptions: STRICT, files }));
  run(process.execPath, [TSC, "--noEmit", "-p", folder]);
}
