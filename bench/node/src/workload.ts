// Workloads on disk, and the place of the code that is generated for them.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** Inside this package, so that the generated code finds its libraries. */
const GENERATED = fileURLToPath(new URL("../generated", import.meta.url));

/** A folder with `schema.proto`, `schema.fbs` and `records.jsonl`. */
export class Workload {
  constructor(
    private readonly parent: string,
    readonly name: string,
  ) {}

  /** The workloads in `parent`, with `addressbook50` before `addressbook100`. */
  static list(parent: string): Workload[] {
    const folders = readdirSync(parent, { withFileTypes: true }).filter((entry) => entry.isDirectory());
    if (folders.length === 0) throw new Error(`${parent} holds no workload`);
    const names = folders.map((folder) => folder.name);
    names.sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
    return names.map((name) => new Workload(parent, name));
  }

  path(file: string): string {
    return join(this.parent, this.name, file);
  }

  generated(file: string): string {
    return join(GENERATED, this.name, file);
  }

  /** The JSON of each record. */
  lines(): string[] {
    const text = readFileSync(this.path("records.jsonl"), "utf8").trimEnd();
    if (text === "") throw new Error(`${this.path("records.jsonl")} is empty`);
    return text.split("\n");
  }
}
