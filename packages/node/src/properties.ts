/** Finds the properties of a caller's object that its type has no field for. */

import { Fault, show } from "./error.js";
import type { Bounds } from "./limits.js";
import { type Fields, object } from "./values.js";

/** The properties of a type, as generated code lists them. */
export interface Properties {
  readonly type: string;
  readonly names: readonly string[];
  /**
   * The names that recent objects had, in order. Most objects have the same ones, which saves the lookups.
   */
  readonly seen: string[];
  set?: ReadonlySet<string>;
}

const getters = /*#__PURE__*/ new WeakMap<object, readonly string[]>();

/** Returns the names of the getters of a class, and of the classes that it extends. */
export function gettersOf(prototype: object | null): readonly string[] {
  if (prototype === null || prototype === Object.prototype) return [];
  let names = getters.get(prototype);
  if (names === undefined) {
    const own = Object.entries(Object.getOwnPropertyDescriptors(prototype));
    // The `Object.prototype` of another realm gets here too, and its getter `__proto__` is not data.
    const found = own.filter(([name, it]) => "get" in it && name !== "__proto__").map(([name]) => name);
    names = [...new Set([...found, ...gettersOf(Object.getPrototypeOf(prototype) as object | null)])];
    getters.set(prototype, names);
  }
  return names;
}

/** Returns the names of an object's data, both its own and inherited, but not those of its methods. */
export function namesIn(value: Fields): string[] {
  const prototype = Object.getPrototypeOf(value) as object | null;
  if (prototype === Object.prototype || prototype === null) return Object.keys(value);
  const names = [...gettersOf(prototype)];
  for (const name in value) {
    const isData =
      Object.hasOwn(value, name) || (typeof value[name] !== "function" && !(name in Object.prototype));
    if (isData && !gettersOf(prototype).includes(name)) names.push(name);
  }
  return names;
}

function isAsSeen(value: unknown, seen: readonly string[]): value is Fields {
  if ((value as object | undefined)?.constructor !== Object) return false;
  let position = 0;
  for (const name in value as Fields) if (name !== seen[position++]) return false;
  return true;
}

export function checkProperties(value: unknown, known: Properties, limits: Bounds): Fields {
  if (isAsSeen(value, known.seen)) return value;
  const message = object(value);
  if (limits.ignoreUnknown) return message;
  const { seen } = known;
  let position = 0;
  for (const name of namesIn(message)) {
    if (name === seen[position]) position++;
    else if ((known.set ??= new Set(known.names)).has(name)) seen[position++] = name;
    else if (name !== "$unknown" && message[name] !== undefined)
      throw unknownKey(name, known.type, known.names);
  }
  return message;
}

export function unknownKey(key: string, type: string, names: readonly string[]): Error {
  const hint = suggestion(key, names);
  const cause = `unknown key ${show(key)}: \`${type}\` has no such field.${hint} To drop it, set \`ignoreUnknown\``;
  return new Fault("unknownField", cause);
}

/** A sentence to add to the error for a misspelt name, if one of `names` is near it. */
export function suggestion(wrong: string, names: readonly string[]): string {
  const near = nearest(wrong, names);
  return near === undefined ? "" : ` Did you mean ${JSON.stringify(near)}?`;
}

/**
 * Suggests the name that differs least from `key`, ignoring case, if at most half of the letters differ. A
 * type with one field always suggests that.
 */
function nearest(key: string, names: readonly string[]): string | undefined {
  const letters = (name: string) => name.slice(0, 100).toLowerCase().replace(/[_-]/g, "");
  const wanted = letters(key);
  let [best, least] = [names.length === 1 ? names[0] : undefined, wanted.length / 2 + 0.1];
  for (const name of names) {
    const edits = distance(wanted, letters(name));
    if (edits < least) [best, least] = [name, edits];
  }
  return best;
}

/** Returns the Levenshtein distance. */
function distance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, column) => column);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++)
      next.push(Math.min(next[j] + 1, row[j + 1] + 1, row[j] + +(a[i] !== b[j])));
    row = next;
  }
  return row[b.length];
}
