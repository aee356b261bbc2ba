/** Strings to UTF-8. */

import { slab } from "./output.js";
import { loneSurrogate, wrongType } from "./values.js";

/** Up to this many UTF-16 units, a loop is faster than a call of the native encoder. */
export const SHORT_TEXT = 96;

const STAGE_SIZE = 1 << 15;

const bytes = /*#__PURE__*/ slab();
const stage = /*#__PURE__*/ new Uint8Array(STAGE_SIZE);
const encoder = /*#__PURE__*/ new TextEncoder();

/** Writes a string before `p`, where there must be room for three bytes a unit. */
export function putShortText(p: number, text: string): number {
  for (let index = text.length - 1; index >= 0; index--) {
    const unit = text.charCodeAt(index);
    if (unit >= 0x80) return putWideText(p, text, index);
    bytes[--p] = unit;
  }
  return p;
}

function putWideText(p: number, text: string, last: number): number {
  for (let index = last; index >= 0; index--) {
    const unit = text.charCodeAt(index);
    if (unit < 0x80) {
      bytes[--p] = unit;
      continue;
    }
    bytes[--p] = 0x80 | (unit & 0x3f);
    if (unit < 0x800) {
      bytes[--p] = 0xc0 | (unit >> 6);
    } else if ((unit & 0xf800) !== 0xd800) {
      bytes[--p] = 0x80 | ((unit >> 6) & 0x3f);
      bytes[--p] = 0xe0 | (unit >> 12);
    } else {
      const point = text.codePointAt(--index) ?? 0;
      if (point < 0x1_0000) throw loneSurrogate();
      bytes[--p] = 0x80 | ((point >> 6) & 0x3f);
      bytes[--p] = 0x80 | ((point >> 12) & 0x3f);
      bytes[--p] = 0xf0 | (point >> 18);
    }
  }
  return p;
}

/** The bytes of what should be a string. Those of one under 64 KiB last only until the next call. */
export function encodeText(text: unknown): Uint8Array {
  if (typeof text !== "string") throw wrongType(text, "a string");
  const isStaged = 3 * text.length <= STAGE_SIZE;
  const data = isStaged ? stage.subarray(0, encoder.encodeInto(text, stage).written) : encoder.encode(text);
  // The encoder replaces a lone surrogate without a word.
  if (data.length !== text.length && !text.isWellFormed()) throw loneSurrogate();
  return data;
}
