/** The keys of maps and of sorted vectors, in the order that every writer of triwire gives them. */

import { atKey, Fault } from "./error.js";
import { namesIn } from "./properties.js";
import type { HasUnknown } from "./unknown.js";
import { type Fields, narrowed, object, wrongType } from "./values.js";

export interface Entry extends HasUnknown {
  readonly key: unknown;
  readonly value: unknown;
}

const DIGIT_9 = 0x39;
const LAST_INDEX = 0xffff_fffe;
/** The limit on a map's entries. Soon after this, V8 renumbers all properties whenever one is added. */
export const MOST_ENTRIES = 8_000_000;

/** Sets any key as a property, even the one that an assignment would take for the prototype. */
export function setKey(map: Fields, key: unknown, value: unknown): void {
  if (key === "__proto__") {
    Object.defineProperty(map, key, { value, writable: true, enumerable: true, configurable: true });
    return;
  }
  // For a small index V8 would make a dense array of up to 12 kB. One huge index rules that out for good.
  const mayBeIndex = typeof key === "string" ? key.charCodeAt(0) <= DIGIT_9 : typeof key === "number";
  if (mayBeIndex && map[LAST_INDEX] === undefined) {
    map[LAST_INDEX] = 0;
    Reflect.deleteProperty(map, LAST_INDEX);
  }
  map[key as string] = value;
}

export function checkEntries(count: number): void {
  if (count > MOST_ENTRIES)
    throw new Fault("sizeLimit", `the map has more than the limit of ${MOST_ENTRIES} entries`);
}

export function sortedEntries(map: unknown, keyType: "string" | "bool" | "integer"): Entry[] {
  const values = object(map);
  const entries = namesIn(values).map((name) => {
    try {
      return { key: keyType === "string" ? name : parseKey(name, keyType), value: values[name] };
    } catch (error) {
      throw atKey(error, name);
    }
  });
  return entries.sort((a, b) => compare(a.key, b.key));
}

/** Parses a key in its canonical spelling only, so that two properties cannot stand for the same key. */
function parseKey(name: string, keyType: "bool" | "integer"): unknown {
  if (keyType === "bool") {
    if (name === "true" || name === "false") return name === "true";
    throw wrongType(name, 'the key "true" or "false"');
  }
  if (!/^(0|-?[1-9]\d{0,19})$/.test(name)) throw wrongType(name, "an integer as the key");
  return name.length < 16 ? Number(name) : narrowed(BigInt(name));
}

/** Returns the positions of the elements, sorted by their keys. The sort is stable. */
export function order(elements: readonly unknown[], keyOf: (element: unknown) => unknown): number[] {
  const keys = Array.from(elements, keyOf);
  return keys.map((_, position) => position).sort((a, b) => compare(keys[a], keys[b]));
}

/** Returns the sort key of a fixed array, which is the keys of its elements. */
export function keysOf(elements: unknown, keyOf: (element: unknown) => unknown): unknown[] {
  return Array.isArray(elements) ? elements.map(keyOf) : [];
}

/**
 * Compares two keys, which may be of any type, since they are checked only after sorting. The key of a struct
 * is the array of its members.
 */
export function compare(a: unknown, b: unknown): number {
  if (typeof a === "string" && typeof b === "string") return compareText(a, b);
  if (isNumeric(a) && isNumeric(b)) return a < b ? -1 : a > b ? 1 : +Number.isNaN(a) - +Number.isNaN(b);
  if (Array.isArray(a) && Array.isArray(b)) {
    return a.reduce((found: number, member, position) => found || compare(member, b[position]), 0);
  }
  // An absent key comes first, and one of another type equals none.
  if (a == null) return b == null ? 0 : -1;
  return 1;
}

function isNumeric(value: unknown): value is number | bigint | boolean {
  return typeof value === "number" || typeof value === "bigint" || typeof value === "boolean";
}

/**
 * Compares strings as their UTF-8 bytes compare. Unlike `<`, that puts surrogate pairs after all single
 * units.
 */
function compareText(a: string, b: string): number {
  const shared = Math.min(a.length, b.length);
  let at = 0;
  while (at < shared && a.charCodeAt(at) === b.charCodeAt(at)) at++;
  return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
}
