// Encodes and decodes a process's first messages. Its arguments are the file of records, the number of
// messages, and triwire's generated module, without which it uses native JSON.

import { readFileSync } from "node:fs";
import type { Generated } from "../contenders/triwire.js";
import type { Plain } from "../model.js";

export interface Outcome {
  ns: number;
  last: unknown;
}

async function load(module: string | undefined): Promise<(value: Plain) => unknown> {
  if (module === undefined) return (value) => JSON.parse(JSON.stringify(value)) as unknown;
  const { RootProtobuf } = (await import(module)) as Generated;
  return (value) => RootProtobuf.decode(RootProtobuf.encode(value));
}

const count = Number(process.argv[3]);
const lines = readFileSync(process.argv[2], "utf8").trimEnd().split("\n", count);
const values = lines.map((line) => JSON.parse(line) as Plain);

const start = process.hrtime.bigint();
const thereAndBack = await load(process.argv.at(4));
let last: unknown;
for (let index = 0; index < count; index++) last = thereAndBack(values[index % values.length]);
const outcome: Outcome = { ns: Number(process.hrtime.bigint() - start), last };

process.stdout.write(JSON.stringify(outcome));
