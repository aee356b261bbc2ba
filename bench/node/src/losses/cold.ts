// Loading the code and its first calls, in a fresh process for each figure.

import { moduleUrl } from "../contenders/triwire.js";
import { loadModel, type Plain } from "../model.js";
import { type Options, selects } from "../options.js";
import { race } from "../race.js";
import { type Results, toRows } from "../report.js";
import { assertSame } from "../same.js";
import { runModule } from "../tools.js";
import type { Workload } from "../workload.js";
import type { Outcome } from "./cold-process.js";

const OPERATION = "cold process";
const CASES = { "1 message": 1, "100 messages": 100, "10,000 messages": 10_000 };

export async function coldStarts(workload: Workload, options: Options): Promise<Results[]> {
  const [model, lines] = [loadModel(workload), workload.lines()];
  const modules = { triwire: [moduleUrl(workload, "proto")], JSON: [] };
  const results = [];
  for (const [name, count] of Object.entries(CASES)) {
    const expected = JSON.parse(lines[(count - 1) % lines.length]) as Plain;
    const runners = Object.entries(modules)
      .filter(([library]) => selects(options, [OPERATION, name, library]))
      .map(([library, module]) => ({
        library,
        pass() {
          const args = [workload.path("records.jsonl"), String(count), ...module];
          const { ns, last } = runModule(new URL("cold-process.js", import.meta.url), args) as Outcome;
          assertSame(model, last, expected);
          return ns;
        },
      }));
    if (runners.length === 0) continue;
    for (const runner of runners) runner.pass();
    const rows = options.check ? [] : toRows(OPERATION, name, await race(runners, options));
    results.push({ checked: runners.length, rows });
  }
  return results;
}
