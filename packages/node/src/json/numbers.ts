/**
 * Numbers that the native JSON functions would change: integers beyond 2^53, -0 in output, and NaN
 * and the infinities without quotes.
 *
 * They pass through those functions as *raw* strings, which start with a lone surrogate. No string of a
 * message can, since it would not be UTF-8.
 */

import { type Int64, int64, integer, narrowed, wrongType } from "../values.js";
import type { IntegerType } from "./shapes.js";

const MARK = "\udc00";
const NUMBER = /^(-?)(0|[1-9]\d*)(?:\.(\d+))?(?:[eE]([+-]?\d+))?$/;

export function raw(number: string): string {
  return MARK + number;
}

export function isRaw(value: unknown): value is string {
  return typeof value === "string" && value.startsWith(MARK);
}

/** Puts the numbers in place of the raw strings that `JSON.stringify` has printed. */
export function unquoteRaw(json: string): string {
  return json.replace(/"\\udc00([-\w.]+)"/g, "$1");
}

/**
 * Keeps a string of the input from passing for a raw number. Its leading lone surrogate becomes another one,
 * so the string is later refused as invalid.
 */
export function withoutFalseMarks(json: string): string {
  return json.replace(/"(?:\\u[dD][cC]00|\udc00)/g, '"\udc01');
}

/** Whether the number is how a program prints a double: in the fewest digits, or rounded to as many as it has. */
export function isDouble(text: string): boolean {
  const number = isRaw(text) ? text.slice(1) : text;
  const significant = (it: string) =>
    /[1-9](?:\d*[1-9])?/.exec(it.split(/e/i)[0].replace(".", ""))?.[0] ?? "";
  const [value, given] = [Number(number), significant(number)];
  if (given === significant(value.toExponential())) return true;
  // The zeros at the end of an integer count.
  const places = /[.eE]/.test(number) ? Math.min(given.length - 1, 100) : 100;
  const exact = significant(value.toExponential(100));
  // `toExponential` rounds a tie up, where most printers round it to even.
  return (
    given === significant(value.toExponential(places)) || (exact === `${given}5` && /[2468]$/.test(given))
  );
}

/** Whether it holds a number of over 53 bits. */
export function hasWideNumber(json: unknown): boolean {
  if (typeof json === "object" && json !== null) return Object.values(json).some(hasWideNumber);
  return isRaw(json) && /\d/.test(json) && Math.abs(Number(json.slice(1))) > Number.MAX_SAFE_INTEGER;
}

/** Whether a string, raw or not, is the name of NaN or of an infinity. */
export function isNonFinite(text: string): boolean {
  return /^\udc00?(?:NaN|-?Infinity)$/.test(text);
}

/** The number in a string, if that is raw or has JSON's form. */
export function parseFloat(text: string): number | undefined {
  const number = isRaw(text) ? text.slice(1) : text;
  return isRaw(text) || NUMBER.test(number) ? Number(number) : undefined;
}

/** The exact integer in a string, which may have a fraction or an exponent, unless it is far too large. */
export function parseInteger(text: string): Int64 | undefined {
  const parts = NUMBER.exec(isRaw(text) ? text.slice(1) : text);
  if (parts === null) return undefined;
  const [, sign, whole, fraction = "", exponent = "0"] = parts;
  const all = whole + fraction;
  const first = all.search(/[1-9]/);
  if (first < 0) return 0;
  const point = whole.length + Number(exponent);
  if (point <= first || point - first > 20 || /[1-9]/.test(all.slice(point))) return undefined;
  return narrowed(BigInt(sign + all.slice(first, point).padEnd(point - first, "0")));
}

export function checkedInteger(value: unknown, type: IntegerType): Int64 {
  switch (type) {
    case "int8":
      return integer(value, -0x80, 0x7f);
    case "uint8":
      return integer(value, 0, 0xff);
    case "int16":
      return integer(value, -0x8000, 0x7fff);
    case "uint16":
      return integer(value, 0, 0xffff);
    case "int32":
      return integer(value, -0x8000_0000, 0x7fff_ffff);
    case "uint32":
      return integer(value, 0, 0xffff_ffff);
    default:
      if (Number.isSafeInteger(value) && (value as number) >= 0) return value as number;
      return narrowed(int64(value, type === "int64"));
  }
}

/** Whether a double lies halfway between two 32-bit floats. */
export function isFloatTie(value: number): boolean {
  const near = Math.fround(value);
  const far = 2 * value - near;
  return near !== value && Number.isFinite(near) && Math.fround(far) === far;
}

/** Rounds to 32 bits the digits in `number`, whose nearest double, `tie`, lies halfway between two floats. */
export function breakTie(tie: number, number: string): number {
  const digits = (text: string) => text.replace(/[eE].*|\D/g, "").replace(/^0+/, "");
  const [given, middle] = [digits(number).padEnd(100, "0").slice(0, 100), digits(tie.toPrecision(100))];
  return Math.fround(given === middle ? tie : tie * (given > middle ? 1 + 2 ** -40 : 1 - 2 ** -40));
}

/** The double with the fewest digits that is the same 32-bit float. */
export function shortestFloat(value: number): number {
  for (let digits = 1; digits < 9; digits++) {
    const number = value.toPrecision(digits);
    const shorter = Number(number);
    if (Math.fround(shorter) !== value) continue;
    // At a tie, a reader that goes straight from the digits to a float may get the neighbour.
    if (!isFloatTie(shorter) || breakTie(shorter, number) === value) return shorter;
  }
  return Number(value.toPrecision(9));
}

/** Checks that a JSON value is a string, and not a raw number. */
export function text(value: unknown, expected: string): string {
  if (typeof value === "string" && !isRaw(value)) return value;
  throw wrongType(isRaw(value) ? (parseFloat(value) ?? value) : value, expected);
}
