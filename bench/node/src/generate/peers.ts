// Generates the peers' code. It is kept until a schema changes, or bench/run rebuilds this package.

import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { loadModel } from "../model.js";
import { run, tool } from "../tools.js";
import type { Workload } from "../workload.js";
import { flatBuffersGlue } from "./flatbuffers-glue.js";
import { googleGlue } from "./google-glue.js";

export async function generatePeers(workload: Workload): Promise<void> {
  const out = workload.generated("peers");
  const stamp = join(out, "schemas.txt");
  const schemas = ["schema.proto", "schema.fbs"]
    .map((file) => readFileSync(workload.path(file), "utf8"))
    .join("");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === schemas) return;
  rmSync(out, { recursive: true, force: true });
  mkdirSync(out, { recursive: true });
  await protobufjs(workload, join(out, "protobufjs.cjs"));
  await pbf(workload, join(out, "pbf.mjs"));
  googleProtobuf(workload, join(out, "google"));
  await flatc(workload, join(out, "flatc"));
  writeFileSync(stamp, schemas);
}

// The generators are slow to load, so they are imported only when there is work for them.

async function protobufjs(workload: Workload, file: string): Promise<void> {
  const { pbjs } = (await import("protobufjs-cli")).default;
  const options = ["--target", "static-module", "--wrap", "commonjs", "--keep-case", "--force-number"];
  await promisify(pbjs.main)([...options, "--out", file, workload.path("schema.proto")]);
}

async function pbf(workload: Workload, file: string): Promise<void> {
  const [{ compileRaw }, { resolve }] = await Promise.all([import("pbf/compile"), import("pbf/resolve")]);
  const schema = resolve(workload.path("schema.proto")) as Parameters<typeof compileRaw>[0];
  writeFileSync(file, compileRaw(schema));
}

function googleProtobuf(workload: Workload, out: string): void {
  mkdirSync(out);
  const options = [`--proto_path=${workload.path(".")}`, `--js_out=import_style=commonjs,binary:${out}`];
  run(tool("PROTOC_JS"), [...options, "schema.proto"]);
  renameSync(join(out, "schema_pb.js"), join(out, "schema_pb.cjs"));
  writeFileSync(join(out, "glue.mjs"), googleGlue(loadModel(workload)));
}

async function flatc(workload: Workload, out: string): Promise<void> {
  const { default: typescript } = await import("typescript");
  run(tool("FLATC"), ["--ts", "--gen-object-api", "--no-warnings", "-o", out, workload.path("schema.fbs")]);
  const options = {
    module: typescript.ModuleKind.ES2022,
    target: typescript.ScriptTarget.ES2022,
    // Assignments in a constructor are never slower than class fields.
    useDefineForClassFields: false,
  };
  for (const file of readdirSync(out, { recursive: true, encoding: "utf8" })) {
    if (!file.endsWith(".ts")) continue;
    const code = typescript.transpile(readFileSync(join(out, file), "utf8"), options);
    writeFileSync(join(out, file.replace(/ts$/, "js")), code);
  }
  writeFileSync(join(out, "glue.mjs"), flatBuffersGlue(loadModel(workload)));
}
