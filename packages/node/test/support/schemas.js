/** The schemas of the repository's tests. */

import { basename, join } from "node:path";
import { load } from "./subject.js";
import { REPOSITORY } from "./tools.js";

const ROOTS = [
  ["crates/triwire-tests/schemas/everything.proto", "M"],
  ["crates/triwire-tests/schemas/everything.fbs", "M"],
  ["crates/triwire-tests/schemas/corners.proto", "old.M"],
  ["crates/triwire-tests/schemas/corners.fbs", "app.M"],
  ["crates/triwire-tests/schemas/marked.proto", "M"],
  ["crates/triwire-tests/schemas/marked.fbs", "M"],
  ["crates/triwire-tests/schemas/large.proto", "Large"],
  ["crates/triwire-tests/schemas/large.fbs", "Large"],
  ["crates/triwire-tests/schemas/names/names.proto", "Self"],
  ["crates/triwire-tests/schemas/names/names.fbs", "Result"],
  ["packages/node/test/schemas/hazards.proto", "M"],
  ["packages/node/test/schemas/hazards.fbs", "M"],
];

export const PATHS = ROOTS.map(([path]) => join(REPOSITORY, path));
export const ALL = PATHS.map((path) => basename(path));
/** Between them, these have every kind of field. */
export const RICH = ALL.slice(0, 4);

export function schema(name) {
  const at = ALL.indexOf(name);
  return load(PATHS[at], ROOTS[at][1]);
}
