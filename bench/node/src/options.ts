// The command line, which is that of the Rust suites with `--losses` added.

import { parseArgs } from "node:util";

export interface Options {
  workloads: string;
  json: boolean;
  check: boolean;
  losses: boolean;
  only: string[];
  rounds: number;
  seconds: number;
}

export function parseOptions(args: string[]): Options {
  const { values } = parseArgs({
    args,
    options: {
      workloads: { type: "string" },
      json: { type: "boolean", default: false },
      check: { type: "boolean", default: false },
      losses: { type: "boolean", default: false },
      only: { type: "string", multiple: true, default: [] },
      rounds: { type: "string", default: "7" },
      seconds: { type: "string", default: "1.6" },
    },
  });
  const [rounds, seconds] = [Number(values.rounds), Number(values.seconds)];
  if (values.workloads === undefined) throw new Error("--workloads DIR is missing");
  if (values.json && values.check) throw new Error("--json and --check exclude each other");
  if (!Number.isInteger(rounds) || rounds < 1) throw new Error("--rounds must be a whole number from 1");
  if (!Number.isFinite(seconds) || seconds < 0) throw new Error("--seconds must be a number from 0");
  return { ...values, workloads: values.workloads, rounds, seconds };
}

/** Whether every `--only` matches one of the names. */
export function selects(options: Options, names: string[]): boolean {
  return options.only.every((text) => names.some((name) => `${name}$`.includes(text)));
}
