/** Holds what JavaScript makes of doubtful input against what the Rust engine does. */

import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import { toHex } from "./bytes.js";
import { attempt } from "./compare.js";
import { randomValues } from "./random.js";
import { BINARY } from "./subject.js";

const BATCH = 200;

function isJson(text) {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** The differences that docs/javascript.md gives. */
function isDocumented(subject, wire, input, ours, theirs) {
  // Rust lets a key come again if the value of the first is ignored.
  if (/^by_fixed\S+ the key is given twice/.test(ours.error?.message)) return !BINARY.includes(wire);
  // From Protobuf to Protobuf, Rust keeps other bytes in a string whose schema waives the check. It must still
  // find those bytes when it writes another format, unless a later field has replaced the one named `lax`.
  if (ours.error) {
    if (wire !== "protobuf" || !/not valid UTF-8/.test(ours.error.message)) return false;
    if (/\.lax: /.test(ours.error.message) && input[ours.error.offset] > 0x7f) return true;
    const { error } = subject.stream(wire, "flatbuffers", [input], ["--ignore-unknown"]);
    return /not valid UTF-8/.test(error);
  }
  if (wire !== "flatbuffers") return false;
  // A library takes bytes after a FlatBuffer, and the command line does not.
  if (/is followed by/.test(theirs.error)) return true;
  // JavaScript does not check the content of a nested FlatBuffer or a FlexBuffer.
  return /^(\S+\.)?(nested|long_nested|flex)\b/.test(theirs.error);
}

function withoutUnknown(value) {
  if (typeof value !== "object" || value instanceof Uint8Array) return value;
  if (Array.isArray(value)) return value.map(withoutUnknown);
  const known = Object.entries(value).filter(([name]) => name !== "$unknown");
  return Object.fromEntries(known.map(([name, held]) => [name, withoutUnknown(held)]));
}

/** As values, since JavaScript keeps no payload of a NaN. From a FlatBuffer it keeps nothing unknown. */
function isSame({ protobuf }, wire, value, bytes) {
  const both = [protobuf.encode(value), bytes].map((it) => protobuf.decode(it));
  return isDeepStrictEqual(...(wire === "flatbuffers" ? both.map(withoutUnknown) : both));
}

/**
 * The engine's Protobuf for each input that it accepts. It reports only the first few that it skips, so a message
 * that is like no other comes between them.
 */
function sift(subject, wire, inputs, flags) {
  const candidates = randomValues(subject, 999, 8, 1).map((value) => subject.write(wire, value));
  const [fence] = candidates.sort((a, b) => b.length - a.length);
  const results = [];
  while (results.length < inputs.length) {
    const batch = inputs.slice(results.length, results.length + BATCH);
    const records = [fence, ...batch.flatMap((input) => [input, fence])];
    const { outputs, error } = subject.stream(wire, "protobuf", records, ["--skip-bad", ...flags]);
    const found = [undefined];
    for (const output of outputs.slice(1)) {
      if (Buffer.compare(output, outputs[0]) === 0) found.push(undefined);
      else found[found.length - 1] = output;
    }
    // The engine stops at a bad record whose length it doubts.
    if (error === undefined) assert.equal(found.length, batch.length + 1);
    else assert.match(error, new RegExp(`length may be wrong.*\\(record ${2 * found.length},`));
    results.push(...found.slice(0, batch.length));
  }
  return results;
}

function alone(subject, wire, input, flags) {
  const { outputs, error } = subject.stream(wire, "protobuf", [input], flags);
  return { output: outputs[0], error: error && /^error: (.*)/m.exec(error)[1] };
}

/** Returns how many inputs both accept, and how many both refuse. */
export function assertSameVerdicts(subject, wire, all, ignoreUnknown = wire === "flatbuffers") {
  const [counts, differences] = [{ accepted: 0, refused: 0 }, []];
  const read = (input) => attempt(() => subject.read(wire, input, { ignoreUnknown }));
  const isReadable = (input) => BINARY.includes(wire) || isJson(input);
  for (const text of all.filter((input) => !isReadable(input)))
    assert.equal(read(text).error?.kind, "malformed");
  const inputs = all.filter(isReadable);
  const flags = ignoreUnknown ? ["--ignore-unknown"] : [];
  sift(subject, wire, inputs, flags).forEach((output, at) => {
    const ours = read(inputs[at]);
    if (ours.error && !output) return counts.refused++;
    // An object has no place for an unknown field of a map's entry, so our writer refuses what the engine keeps.
    const isLost = attempt(() => subject.protobuf.encode(ours.value)).error?.message.includes(
      "entry of a map",
    );
    if (isLost && output) return;
    const theirs = output ? { output } : alone(subject, wire, inputs[at], flags);
    if (ours.value && theirs.output && isSame(subject, wire, ours.value, theirs.output))
      return counts.accepted++;
    if ((ours.error ?? theirs.error) && isDocumented(subject, wire, inputs[at], ours, theirs)) return;
    differences.push({
      input: BINARY.includes(wire) ? toHex(inputs[at]) : inputs[at],
      ours: ours.error?.message ?? toHex(subject.protobuf.encode(ours.value)),
      theirs: theirs.error ?? toHex(theirs.output),
    });
  });
  assert.deepEqual(differences, []);
  return counts;
}
