/** A type in two forms: as generated JavaScript, and in the Rust engine that judges it. */

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { joinRecords, splitRecords } from "./bytes.js";
import { generate, newFolder, triwire, TRIWIRE } from "./tools.js";

export const BINARY = ["protobuf", "flatbuffers"];
export const STYLES = ["proto", "plain"];
/** A *wire* is a binary format or a style of JSON. */
export const WIRES = [...BINARY, ...STYLES];

const RUNTIME = new URL("runtime.js", import.meta.url).href;

function formatFlags(from, to, format) {
  const style = [from, to].find((wire) => STYLES.includes(wire));
  return ["--from", format(from), "--to", format(to), ...(style ? ["--json-style", style] : [])];
}

class Subject {
  constructor(module, schemaFlags, type) {
    const json = Object.keys(module).find((name) => module[name].shape?.name === type);
    const stem = json.replace(/Json\$*$/, "");
    this.module = module;
    this.schemaFlags = schemaFlags;
    this.type = type;
    this.protobuf = module[`${stem}Protobuf`];
    this.flatbuffers = module[`${stem}FlatBuffers`];
    this.json = module[json];
    this.table = module[`${stem}Table`];
  }

  /** Another type of the same schema. */
  other(type) {
    return new Subject(this.module, this.schemaFlags, type);
  }

  write(wire, value, options) {
    if (BINARY.includes(wire)) return this[wire].encode(value, options);
    return this.json.stringify(value, { style: wire, ...options });
  }

  read(wire, input, options) {
    if (BINARY.includes(wire)) return this[wire].decode(input, options);
    return this.json.parse(input, { style: wire, ...options });
  }

  command(flags) {
    return ["convert", ...this.schemaFlags, "-t", this.type, "--decompress=none", ...flags];
  }

  convert(flags, input) {
    return new Uint8Array(triwire(this.command(flags), input).stdout);
  }

  /** Converts the inputs in one run, and gives the outputs and the `error` that stopped it. JSON must be on one line. */
  stream(from, to, inputs, flags) {
    const format = (wire) => (BINARY.includes(wire) ? `${wire}-stream` : "jsonl");
    const { status, stdout, stderr } = spawnSync(
      TRIWIRE,
      this.command([...formatFlags(from, to, format), ...flags]),
      {
        input: BINARY.includes(from) ? joinRecords(from, inputs) : inputs.join("\n"),
        maxBuffer: 1 << 30,
      },
    );
    const outputs = BINARY.includes(to) ? splitRecords(to, stdout) : String(stdout).split("\n").slice(0, -1);
    return { outputs, error: status === 0 ? undefined : String(stderr) };
  }

  /** What the engine makes of inputs that it must accept. */
  rust(from, to, inputs, flags = []) {
    const { outputs, error } = this.stream(from, to, inputs, flags);
    assert.ifError(error);
    assert.equal(outputs.length, inputs.length);
    return outputs;
  }

  /** Why the engine refuses an input, if it does. */
  objection(from, to, input, flags = []) {
    const format = (wire) => (BINARY.includes(wire) ? wire : "json");
    const command = this.command([...formatFlags(from, to, format), ...flags]);
    const { status, stderr } = spawnSync(TRIWIRE, command, { input, stdio: ["pipe", "ignore", "pipe"] });
    assert.ok(status === 0 || status === 1, String(stderr));
    return status === 0 ? undefined : /^error: (.*)/m.exec(stderr)[1];
  }
}

export async function load(schema, type, includes = []) {
  const flags = includes.flatMap((folder) => ["-I", folder]);
  const module = await import(pathToFileURL(generate(schema, [...flags, "--runtime", RUNTIME])));
  return new Subject(module, ["-s", schema, ...flags], type);
}

/** The type `M` of a schema that is given as text. */
export function inline(language, text) {
  const schema = join(newFolder(), `schema.${language}`);
  writeFileSync(schema, text);
  return load(schema, "M");
}
