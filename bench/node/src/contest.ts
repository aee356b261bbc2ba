// Checks and times the contenders on one workload.

import { type Contender, OPERATIONS } from "./contender.js";
import { selectedLibraries, selectedOperations } from "./contenders/index.js";
import { POOLED } from "./contenders/protobufjs.js";
import type * as Loop from "./loop.js";
import { importCopy } from "./modules.js";
import type { Options } from "./options.js";
import { nanosecondsSince, race, type Runner } from "./race.js";
import { type Results, toRows } from "./report.js";
import { assertSame } from "./same.js";
import { Samples } from "./samples.js";
import type { Workload } from "./workload.js";

/** Long enough to include the garbage collector, and short enough for some turns to find the machine quiet. */
const TURN_MILLISECONDS = 10;
/** The clock is read after each of so many parts of the records. */
const PARTS = 64;

interface Entry extends Contender {
  library: string;
}

export async function contest(workload: Workload, options: Options): Promise<Results> {
  const samples = await Samples.load(workload);
  const entries: Entry[] = [];
  for (const { name: library, load } of selectedLibraries(options, workload)) {
    const operations = selectedOperations(options, workload, library);
    for (const contender of await load(samples)) {
      if (operations.includes(contender.operation)) entries.push({ ...contender, library });
    }
  }
  const rows = [];
  for (const operation of OPERATIONS) {
    const runners = [];
    for (const entry of entries) {
      if (entry.operation === operation) runners.push(await checkedRunner(entry, samples));
    }
    if (options.check || runners.length === 0) continue;
    rows.push(...toRows(operation, workload.name, await race(runners, options)));
  }
  return { checked: entries.length, rows };
}

/** The check goes through the loop that is timed, and warms it up. */
async function checkedRunner(entry: Entry, samples: Samples): Promise<Runner> {
  const { loop } = (await importCopy(new URL("loop.js", import.meta.url))) as typeof Loop;
  const { operation, library, form, step, value } = entry;
  const inputs = entry.inputs();
  const mustOwn = operation.endsWith("owned") && library !== POOLED;
  samples.values().forEach((expected, index) => {
    try {
      const result = loop(step, inputs, index, index + 1);
      if (mustOwn) assertOwned(result);
      assertSame(samples.model, value ? value(result) : result, expected);
    } catch (cause) {
      const name = form === undefined ? library : `${library} (${form})`;
      throw new Error(`${operation}, ${samples.workload.name}, ${name}, record ${index + 1}`, { cause });
    }
  });
  let position = 0;
  return {
    library,
    pass() {
      const start = performance.now();
      let count = 0;
      while (performance.now() < start + TURN_MILLISECONDS || count === 0) {
        const end = Math.min(position + Math.ceil(inputs.length / PARTS), inputs.length);
        loop(step, inputs, position, end);
        count += end - position;
        position = end % inputs.length;
      }
      return nanosecondsSince(start) / count;
    },
  };
}

function assertOwned(result: unknown): void {
  if (result instanceof Uint8Array && result.length !== result.buffer.byteLength) {
    throw new Error("the result is a view of a larger buffer");
  }
}
