/** Holds what JavaScript makes of doubtful input against what the Rust engine does. */

import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import { toHex } from "./bytes.js";
import { attempt } from "./compare.js";
import { randomValues } from "./random.js";
import { BINARY } from "./subject.js";

function isJson(text) {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** The differences that docs/javascript.md gives. */
function isDocumented(wire, ours, theirs) {
  // Rust lets a key come again if the value of the first is ignored.
  if (/^by_fixed\S+ the key is given twice/.test(ours.error?.message)) return true;
  // JavaScript takes a member that the schema lacks for the member of a required union.
  if (/shape: this required field/.test(theirs.error)) return ours.value.strict.shape.$unknown !== undefined;
  // Rust keeps other bytes in a string whose schema waives the check.
  if (ours.error) return wire === "protobuf" && /not valid UTF-8/.test(ours.error.message);
  return wire === "flatbuffers" && /^(\S+\.)?(nested|long_nested|flex)\b/.test(theirs.error);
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
  const records = [fence, ...inputs.flatMap((input) => [input, fence])];
  const [first, ...outputs] = subject.stream(wire, "protobuf", records, ["--skip-bad", ...flags]);
  const results = [undefined];
  for (const output of outputs) {
    if (Buffer.compare(output, first) === 0) results.push(undefined);
    else results[results.length - 1] = output;
  }
  assert.equal(results.length, inputs.length + 1);
  return results.slice(0, -1);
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
    // The engine reads and writes in one step. unknown.test.js has what only a writer refuses.
    if (attempt(() => subject.protobuf.encode(ours.value)).error?.kind === "unknownField") return;
    const theirs = output ? { output } : { error: subject.objection(wire, "protobuf", inputs[at], flags) };
    if (ours.value && theirs.output && isSame(subject, wire, ours.value, theirs.output))
      return counts.accepted++;
    if ((ours.error ?? theirs.error) && isDocumented(wire, ours, theirs)) return;
    differences.push({
      input: BINARY.includes(wire) ? toHex(inputs[at]) : inputs[at],
      ours: ours.error?.message ?? toHex(subject.protobuf.encode(ours.value)),
      theirs: theirs.error ?? toHex(theirs.output),
    });
  });
  assert.deepEqual(differences, []);
  return counts;
}
