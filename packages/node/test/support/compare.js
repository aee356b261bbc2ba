/** Assertions about values, JSON, errors and tables. */

import assert from "node:assert/strict";
import { TriwireError } from "triwire";

/** Keeps the text of each number, in an array that no other JSON has. */
function parseExactly(text) {
  const mark = (token) => (token.startsWith('"') ? token : `["\\ud800","${token}"]`);
  return JSON.parse(text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g, mark));
}

/** A 32-bit float may lie halfway between two shortest forms. */
function isTie(a, b) {
  const isHalfway = Math.abs((Number(a) + Number(b)) / 2 / Math.fround(a) - 1) < 1e-15;
  return a.includes(".") && isHalfway && Math.fround(a) === Math.fround(b) && /^-?[\d.]{1,13}$/.test(a);
}

/** Two integers must have the same digits. Other numbers must be the same double. */
export function assertSameJson(actual, expected) {
  function compare(a, b, path) {
    if (typeof a !== "object" || a === null || b === null) return assert.equal(a, b, `${path}: ${a}, ${b}`);
    if (a[0] === "\ud800" && b[0] === "\ud800") {
      if (isTie(a[1], b[1])) return;
      const value = /[.eE]/.test(a[1] + b[1]) ? Number : String;
      return assert.equal(value(a[1]), value(b[1]), `${path}: ${a[1]}, ${b[1]}`);
    }
    const outline = (json) => [path, Array.isArray(json), typeof json, ...Object.keys(json).sort()];
    assert.deepEqual(outline(a), outline(b));
    for (const key of Object.keys(a)) compare(a[key], b[key], `${path}.${key}`);
  }
  compare(parseExactly(actual), parseExactly(expected), "");
}

/** The `value` that a call gives, or its `error`, which must be the package's. */
export function attempt(call) {
  try {
    return { value: call() };
  } catch (error) {
    if (error instanceof TriwireError) return { error };
    throw error;
  }
}

export function assertRefused(call, expected) {
  assert.throws(call, { name: "TriwireError", ...expected });
}

/** Reads all of a table in place, into the object that `decode` would give. */
export function walk(shape, table) {
  const message = shape.make();
  // Structs come decoded, and so do the fields with numbers above 1023.
  const isDecoded = (type, value) => !type.tags && Object.getPrototypeOf(value) === Object.prototype;
  const element = (type, value) => (type.fields && !isDecoded(type, value) ? walk(type, value) : value);
  for (const { name, type, list, key } of shape.fields()) {
    const value = shape.tags && !Object.hasOwn(table, name) ? undefined : table[name];
    if (value === undefined) continue;
    if (isDecoded(type, value)) {
      message[name] = value;
    } else if (key !== undefined) {
      const entry = ({ key, value }) => [key, value === undefined ? type.make() : element(type, value)];
      message[name] = Object.fromEntries(Array.from(value, entry));
    } else {
      message[name] = list ? Array.from(value, (it) => element(type, it)) : element(type, value);
    }
  }
  return message;
}
