/** Checks that a value suits its field. Each returns the value, and throws if it does not. */

import { invalid, show } from "./error.js";

/** A 64-bit integer. It is read as a number if that is exact (up to 2^53 - 1), and otherwise as a bigint. */
export type Int64 = number | bigint;

export type Fields = Record<string, unknown>;

const SAFE = 0x1f_ffff_ffff_ffffn;

export function wrongType(value: unknown, expected: string): Error {
  return invalid(`expected ${expected}, found ${show(value)}`);
}

function notWithin(value: unknown, least: Int64, most: Int64): Error {
  return wrongType(value, `an integer from ${least} to ${most}`);
}

export function integer(value: unknown, least: number, most: number): number {
  if (typeof value === "number" && value >= least && value <= most && Math.floor(value) === value)
    return value;
  throw notWithin(value, least, most);
}

export function int32(value: unknown): number {
  if (typeof value === "number" && (value | 0) === value) return value;
  throw notWithin(value, -0x8000_0000, 0x7fff_ffff);
}

export function uint32(value: unknown): number {
  if (typeof value === "number" && value >>> 0 === value) return value;
  throw notWithin(value, 0, 0xffff_ffff);
}

export function int64(value: unknown, signed: boolean): bigint {
  if (Number.isInteger(value) && !Number.isSafeInteger(value)) {
    throw invalid(`${show(value)} is too large for a number to be exact: use a bigint`);
  }
  const least = signed ? -(1n << 63n) : 0n;
  const most = least + (1n << 64n) - 1n;
  const exact = Number.isInteger(value) ? BigInt(value as number) : value;
  if (typeof exact === "bigint" && exact >= least && exact <= most) return exact;
  throw notWithin(value, least, most);
}

export function setInt64(view: DataView, at: number, value: unknown): void {
  if (Number.isSafeInteger(value)) setSafeInteger(view, at, value as number);
  else view.setBigInt64(at, int64(value, true), true);
}

export function setUint64(view: DataView, at: number, value: unknown): void {
  if (Number.isSafeInteger(value) && (value as number) >= 0) setSafeInteger(view, at, value as number);
  else view.setBigUint64(at, int64(value, false), true);
}

const setSafeInteger = (view: DataView, at: number, value: number): void => {
  view.setInt32(at, value, true);
  view.setInt32(at + 4, Math.floor(value / 0x1_0000_0000), true);
};

export function narrowed(value: bigint): Int64 {
  return value >= -SAFE && value <= SAFE ? Number(value) : value;
}

/** Joins two 32-bit halves into an integer. The high half carries the sign, if there is one. */
export function joined(high: number, low: number): Int64 {
  if (high === 0) return low >>> 0;
  if (high > -0x20_0000 && high < 0x20_0000) return high * 0x1_0000_0000 + (low >>> 0);
  return narrowed((BigInt(high) << 32n) | BigInt(low >>> 0));
}

export function double(value: unknown): number {
  if (typeof value === "number") return value;
  throw wrongType(value, "a number");
}

/** Returns the value rounded to 32 bits, so that it can be compared with a default. */
export function float(value: unknown): number {
  const rounded = Math.fround(double(value));
  if (Number.isFinite(rounded) || !Number.isFinite(value)) return rounded;
  throw invalid(`${show(value)} is out of range for a 32-bit float`);
}

/** Returns the value as 0 or 1. */
export function bool(value: unknown): number {
  if (value === true) return 1;
  if (value === false) return 0;
  throw wrongType(value, "a boolean");
}

export function closed(value: unknown, isDeclared: (value: number) => boolean): number {
  if (isDeclared(int32(value))) return value as number;
  throw invalid(`the enum is closed, and has no value ${show(value)}`);
}

export function string(value: unknown): string {
  if (typeof value !== "string") throw wrongType(value, "a string");
  if (!value.isWellFormed()) throw loneSurrogate();
  return value;
}

export function loneSurrogate(): Error {
  return invalid("the string has a lone surrogate, which UTF-8 cannot hold");
}

/**
 * Also tests the value's tag, since an array may come from another realm, such as an iframe or a test runner.
 */
export function isBytes(value: unknown): value is Uint8Array {
  return value instanceof Uint8Array || (ArrayBuffer.isView(value) && tag(value) === "[object Uint8Array]");
}

export function isArrayBuffer(value: unknown): value is ArrayBufferLike {
  return /^\[object (Shared)?ArrayBuffer]$/.test(tag(value));
}

export function bytes(value: unknown): Uint8Array {
  if (!isBytes(value)) throw wrongType(value, "a Uint8Array");
  if (value.length === 0 && isDetached(value)) throw detached();
  return value;
}

/** Whether an array that seems empty has lost its memory, because that was transferred or has shrunk. */
export function isDetached(array: Uint8Array): boolean {
  try {
    array.at(0);
    return false;
  } catch {
    return true;
  }
}

export function detached(): Error {
  return invalid("the array holds nothing any more: its buffer is detached (transferred), or has shrunk");
}

export function array(value: unknown): readonly unknown[] {
  if (Array.isArray(value)) return value;
  throw wrongType(value, "an array");
}

export function fixedArray(value: unknown, length: number): readonly unknown[] {
  const elements = array(value);
  if (elements.length === length) return elements;
  throw invalid(`the array must have ${length} elements, not ${elements.length}`);
}

/** Refuses any other kind of object, since a Date, a Map or a promise would pass for an empty message. */
export function object(value: unknown): Fields {
  if (tag(value) === "[object Object]") return value as Fields;
  throw wrongType(value, "an object");
}

/**
 * Reads a field whose name every object inherits, such as `constructor`. It ignores the inherited method, but
 * not a getter of the object's class.
 */
export function own(message: Fields, name: string): unknown {
  const value = message[name];
  return Object.hasOwn(message, name) || (typeof value !== "function" && name !== "__proto__")
    ? value
    : undefined;
}

function tag(value: unknown): string {
  return Object.prototype.toString.call(value);
}
