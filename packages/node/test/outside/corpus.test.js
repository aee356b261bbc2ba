/** Public schemas and their real messages. */

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { assertSameJson } from "../support/compare.js";
import { exchangeFlatBuffers, exchangeJson, exchangeProtobuf } from "../support/exchange.js";
import { load, STYLES } from "../support/subject.js";
import { environment, generate, newFolder, run } from "../support/tools.js";
import { assertWellTyped } from "../support/types.js";

const inCorpus = (path) => join(environment("TRIWIRE_CORPUS"), path);
const entries = JSON.parse(readFileSync(inCorpus("manifest.json"), "utf8")).filter((entry) => entry.valid);
const includeFlags = (entry) => entry.include.flatMap((folder) => ["-I", inCorpus(folder)]);

/** flatc accepts this, and triwire does not. */
const REFUSED = ["fbs/planus/invalid/struct_self_reference.fbs"];

test("every schema gives a module that loads, and declarations that compile", async (context) => {
  const accepted = entries.filter((entry) => !REFUSED.includes(entry.schema));
  const modules = accepted.map((entry) => generate(inCorpus(entry.schema), includeFlags(entry)));
  for (const path of modules) {
    const declared = readFileSync(path.replace(/mjs$/, "d.mts"), "utf8").match(
      /(?<=^export declare const )[\w$]+/gm,
    );
    const exported = Object.keys(await import(pathToFileURL(path)));
    assert.deepEqual(exported.sort(), (declared ?? []).sort(), path);
  }
  assert.ok(modules.length > 380);
  assertWellTyped(modules);
  context.diagnostic(`${modules.length} schemas`);
});

/** Without those in which a union lacks its type, which the engine does not read. */
function samplesOf({ samples = [] }) {
  return samples.filter(
    ({ file }) => !/(evolution_v1|union_vectors(_default_empty)?\/empty)\.json$/.test(file),
  );
}

/** A sample in its schema's own binary format. */
function binary(subject, format, sample) {
  const bytes = readFileSync(inCorpus(sample.file));
  if (sample.format !== format) return subject.convert(["--from", sample.format, "--to", format], bytes);
  return sample.size_prefixed ? bytes.subarray(4) : bytes;
}

for (const entry of entries.filter((entry) => samplesOf(entry).length > 0)) {
  test(`the messages of ${entry.schema}`, async () => {
    const format = entry.schema.endsWith(".fbs") ? "flatbuffers" : "protobuf";
    const root = await load(inCorpus(entry.schema), entry.samples[0].type, entry.include.map(inCorpus));
    for (const type of new Set(entry.samples.map((sample) => sample.type))) {
      const subject = root.other(type);
      const inputs = samplesOf(entry)
        .filter((it) => it.type === type)
        .map((it) => binary(subject, format, it));
      const ignoreUnknown = format === "flatbuffers";
      const expected = subject.rust(format, "protobuf", inputs, ignoreUnknown ? ["--ignore-unknown"] : []);
      inputs.forEach((input, at) =>
        assert.deepEqual(
          subject.protobuf.encode(subject.read(format, input), { ignoreUnknown }),
          expected[at],
        ),
      );
      exchangeProtobuf(
        subject,
        expected.map((bytes) => subject.protobuf.decode(bytes)),
      );
      // Only Protobuf can hold unknown fields.
      const known = subject.rust(format, "flatbuffers", inputs, ["--ignore-unknown"]);
      const values = known.map((bytes) => subject.flatbuffers.decode(bytes));
      exchangeFlatBuffers(subject, values);
      for (const style of STYLES) exchangeJson(subject, style, values);
    }
  });
}

test("flatc finds in our FlatBuffers what it finds in the originals", async () => {
  const folder = newFolder();
  const names = ["monster_test.fbs", "tflite/schema.fbs", "arrow/Message.fbs", "flatgeobuf/feature.fbs"];
  for (const name of names) {
    const entry = entries.find((entry) => entry.schema.endsWith(name) && entry.samples?.length > 0);
    const sample = entry.samples.find((sample) => sample.format === "flatbuffers");
    const subject = await load(inCorpus(entry.schema), sample.type, entry.include.map(inCorpus));
    const printed = (bytes) => {
      writeFileSync(join(folder, "message.bin"), bytes);
      const flags = ["-t", "--strict-json", "--defaults-json", "--raw-binary", ...includeFlags(entry)];
      run(environment("FLATC"), [...flags, inCorpus(entry.schema), "--", "message.bin"], { cwd: folder });
      return readFileSync(join(folder, "message.json"), "utf8").replace(/: (nan|-?inf)\b/g, ': "$1"');
    };
    const original = binary(subject, "flatbuffers", sample);
    assertSameJson(
      printed(subject.flatbuffers.encode(subject.flatbuffers.decode(original))),
      printed(original),
    );
  }
});
