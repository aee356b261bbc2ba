// Running other programs.

import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";

/** Gives the program's output. Its errors go to ours. */
export function run(program: string, args: string[]): string {
  return execFileSync(program, args, { encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });
}

/** The program that bench/run has put in an environment variable. */
export function tool(variable: "TRIWIRE" | "FLATC" | "PROTOC_JS"): string {
  const program = process.env[variable];
  if (!program) throw new Error(`${variable} is not set: start this with bench/run node`);
  return program;
}

/** Runs a module in a fresh process of this Node, and gives the JSON that it prints. */
export function runModule(module: URL, args: string[]): unknown {
  return JSON.parse(run(process.execPath, [...process.execArgv, fileURLToPath(module), ...args]));
}
