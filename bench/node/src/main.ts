// The suite: generates the code, runs each workload in its own process and prints the report.

import { selectedLibraries } from "./contenders/index.js";
import { generatePeers } from "./generate/peers.js";
import { generateTriwire } from "./generate/triwire.js";
import { losses } from "./losses/index.js";
import { type Options, parseOptions } from "./options.js";
import { jsonLines, type Results, tables } from "./report.js";
import { runModule } from "./tools.js";
import { Workload } from "./workload.js";

async function contests(options: Options, args: string[]): Promise<Results[]> {
  const results: Results[] = [];
  for (const workload of Workload.list(options.workloads)) {
    const libraries = selectedLibraries(options, workload);
    if (libraries.length === 0) continue;
    if (!options.check) console.error(`${workload.name}, on Node ${process.versions.node}`);
    await generatePeers(workload);
    if (libraries.some(({ name }) => name === "triwire")) generateTriwire(workload);
    results.push(
      runModule(new URL("contest-process.js", import.meta.url), [workload.name, ...args]) as Results,
    );
  }
  return results;
}

async function main(args: string[]): Promise<void> {
  const options = parseOptions(args);
  const results = await (options.losses ? losses(options) : contests(options, args));
  const checked = results.reduce((sum, { checked }) => sum + checked, 0);
  const rows = results.flatMap(({ rows }) => rows);
  if (checked === 0) throw new Error("no operation, workload and library match every --only");
  if (options.check) console.error(`${checked} contenders give the expected value on every record`);
  else if (options.json) process.stdout.write(jsonLines(rows));
  else process.stdout.write(tables(rows, options.losses ? "in all" : "per record"));
}

process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

try {
  await main(process.argv.slice(2));
} catch (error) {
  console.error(`error: ${error instanceof Error ? error.message : String(error)}`);
  process.exitCode = 1;
}
