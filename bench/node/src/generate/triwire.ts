// Generates triwire's code, afresh for each run.

import { mkdirSync, rmSync } from "node:fs";
import { run, tool } from "../tools.js";
import type { Workload } from "../workload.js";

export function generateTriwire(workload: Workload): void {
  for (const language of ["proto", "fbs"]) {
    const out = workload.generated(`triwire/${language}`);
    rmSync(out, { recursive: true, force: true });
    mkdirSync(out, { recursive: true });
    run(tool("TRIWIRE"), ["gen", workload.path(`schema.${language}`), "--lang", "js", "-o", out]);
  }
}
