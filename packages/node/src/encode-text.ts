/** Strings to UTF-8. */

import { loneSurrogate, wrongType } from "./values.js";

/** Up to this many UTF-16 units, a loop is faster than a call of the native encoder. */
export const SHORT_TEXT = 28;

const STAGE_SIZE = 1 << 15;

/** A scratch buffer for a string whose size must be known before it can be put in its place. */
const stage = /*#__PURE__*/ new Uint8Array(STAGE_SIZE);
const stageView = /*#__PURE__*/ new DataView(stage.buffer);
const encoder = /*#__PURE__*/ new TextEncoder();

/**
 * Writes an ASCII string four letters at a time, or returns false if it is not ASCII. The last word overlaps
 * the one before it, so the tail needs no second loop.
 */
export function putAscii(view: DataView, at: number, text: string): boolean {
  const last = text.length - 4;
  if (last < 0) return putFew(view, at, text);
  // Adding `| 0` tells the compiler that no sum needs a test for overflow.
  for (let next = 0; ; next = (next + 4) | 0) {
    const beyond = (next - last) | 0;
    const index = (last + (beyond & (beyond >> 31))) & 0xff;
    const a = text.charCodeAt(index);
    const b = text.charCodeAt(index + 1);
    const c = text.charCodeAt(index + 2);
    const d = text.charCodeAt(index + 3);
    if ((a | b | c | d) >= 0x80) return false;
    view.setInt32((at + index) | 0, a | (b << 8) | (c << 16) | (d << 24), true);
    if (beyond >= 0) return true;
  }
}

const putFew = (view: DataView, at: number, text: string): boolean => {
  for (let index = 0; index < text.length; index++) {
    const unit = text.charCodeAt(index);
    if (unit >= 0x80) return false;
    view.setUint8(at + index, unit);
  }
  return true;
};

/** Writes any string, and returns where it ends. */
export function putUnits(view: DataView, at: number, text: string): number {
  for (let index = 0; index < text.length; index++) {
    const unit = text.charCodeAt(index);
    const last = 0x80 | (unit & 0x3f);
    if (unit < 0x80) {
      view.setUint8(at++, unit);
    } else if (unit < 0x800) {
      view.setUint16(at, 0xc0 | (unit >> 6) | (last << 8), true);
      at += 2;
    } else if ((unit & 0xf800) !== 0xd800) {
      view.setUint16(at, 0x80e0 | (unit >> 12) | ((unit << 2) & 0x3f00), true);
      view.setUint8(at + 2, last);
      at += 3;
    } else {
      const point = text.codePointAt(index++) ?? 0;
      if (point < 0x1_0000) throw loneSurrogate();
      const middle = ((point << 4) & 0x3f_0000) | ((point << 2) & 0x3f00);
      view.setInt32(at, 0xf080_8080 | ((point >> 18) << 24) | middle | (point & 0x3f));
      at += 4;
    }
  }
  return at;
}

/** The most units that {@link stageText} takes. */
export const STAGED_TEXT = 128;

/** Encodes a string into the scratch buffer, and returns its size. */
export function stageText(text: string): number {
  if (text.length <= SHORT_TEXT) return putUnits(stageView, 0, text);
  return checkedSize(text, encoder.encodeInto(text, stage).written);
}

/**
 * Copies the string from the scratch buffer. The last word overlaps the one before it, so that no byte after
 * the string changes.
 */
export function putStaged(view: DataView, at: number, size: number): void {
  const last = size - 4;
  if (last < 0) {
    for (let copied = 0; copied < size; copied++) view.setUint8(at + copied, stage[copied]);
    return;
  }
  for (let copied = 0; copied < last; copied += 4) {
    view.setInt32(at + copied, stageView.getInt32(copied, true), true);
  }
  view.setInt32(at + last, stageView.getInt32(last, true), true);
}

/** Checks that a value is a string, and encodes it. The next call may overwrite the bytes that it returns. */
export function encodeText(text: unknown): Uint8Array {
  if (typeof text !== "string") throw wrongType(text, "a string");
  const isStaged = 3 * text.length <= STAGE_SIZE;
  const data = isStaged ? stage.subarray(0, encoder.encodeInto(text, stage).written) : encoder.encode(text);
  checkedSize(text, data.length);
  return data;
}

/** Returns `size`, or throws for a lone surrogate, which the native encoder replaces silently. */
const checkedSize = (text: string, size: number): number => {
  if (size !== text.length && !text.isWellFormed()) throw loneSurrogate();
  return size;
};
