/** UTF-8 to strings. */

import { Fault } from "./error.js";

/** Up to this many bytes, a loop is faster than a call of the native decoder. */
const SHORT = 48;

const strict = /*#__PURE__*/ new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
/**
 * An argument list of each length, for `String.fromCharCode`. Adding letters to a string one by one would
 * leave a rope for the caller to flatten.
 */
const lists = /*#__PURE__*/ Array.from({ length: SHORT + 1 }, (_, length) => Array.from({ length }, () => 0));

const BLOCK_BITS = 13;
/** A block's text goes on a little into the next one, for the strings that begin near its end. */
const BLOCK_TEXT = (1 << BLOCK_BITS) + 256;
const STEP_BITS = 5;

/** The bytes, of any value, that must follow the input of {@link Blocks}. */
export const PADDING = 1 << STEP_BITS;

/** From this length, V8 makes a substring a view that keeps the whole text alive. */
const SHORTEST_VIEW = 13;
/** A long substring is cut from a copy of this many letters, so that it keeps only that copy alive. */
const PIECE = 128;

const masked = /*#__PURE__*/ new DataView(/*#__PURE__*/ new ArrayBuffer(BLOCK_TEXT));
/** Cached views of the start of `masked`, one for each multiple of {@link PADDING} bytes. */
const heads = /*#__PURE__*/ new Array<Uint8Array | undefined>((BLOCK_TEXT >> STEP_BITS) + 1);

/**
 * The input as text, a block at a time and with the high bits cleared. An ASCII string is then a substring,
 * which is much cheaper than a call of the decoder.
 */
export class Blocks {
  private readonly texts: (string | undefined)[];
  private piece = "";
  private pieceStart = 0;

  constructor(
    private readonly bytes: Uint8Array,
    private readonly view: DataView,
    private readonly size: number,
  ) {
    this.texts = new Array<string | undefined>((size >> BLOCK_BITS) + 1);
  }

  text(start: number, end: number): string {
    const { view } = this;
    let at = start;
    let bits = 0;
    for (; at + 8 <= end; at += 8) bits |= view.getInt32(at, true) | view.getInt32(at + 4, true);
    // What is left is a whole word or none, and then part of one.
    const rest = end - at;
    bits |= view.getInt32(at, true) & -(rest >> 2);
    bits |= view.getInt32(at + (rest & 4), true) & ~(-1 << (rest << 3));
    if ((bits & 0x8080_8080) !== 0) return decodeNonAscii(this.bytes, view, start, end);
    const block = start >> BLOCK_BITS;
    const base = block << BLOCK_BITS;
    if (end - base > BLOCK_TEXT) return decodeLong(this.bytes, start, end);
    const text = (this.texts[block] ??= this.decode(base));
    if (end - start < SHORTEST_VIEW) return text.slice(start - base, end - base);
    if (start < this.pieceStart || end - this.pieceStart > this.piece.length) {
      this.piece = copyOf(text, start - base, Math.max(end, start + PIECE) - base);
      this.pieceStart = start;
    }
    return this.piece.slice(start - this.pieceStart, end - this.pieceStart);
  }

  private decode(base: number): string {
    const { view } = this;
    const steps = (Math.min(this.size - base, BLOCK_TEXT) + PADDING - 1) >> STEP_BITS;
    for (let at = 0; at < steps << STEP_BITS; at += 16) {
      masked.setInt32(at, view.getInt32(base + at, true) & 0x7f7f_7f7f, true);
      masked.setInt32(at + 4, view.getInt32(base + at + 4, true) & 0x7f7f_7f7f, true);
      masked.setInt32(at + 8, view.getInt32(base + at + 8, true) & 0x7f7f_7f7f, true);
      masked.setInt32(at + 12, view.getInt32(base + at + 12, true) & 0x7f7f_7f7f, true);
    }
    return strict.decode((heads[steps] ??= new Uint8Array(masked.buffer, 0, steps << STEP_BITS)));
  }
}

/**
 * Copies a substring. Reading a letter of a concatenation makes the engine flatten it into a new string,
 * which no longer refers to the text that it was cut from.
 */
const copyOf = (ascii: string, start: number, end: number): string => {
  const sum = ascii[start] + ascii.slice(start + 1, end);
  // The test always holds. It keeps the compiler from removing the read.
  return sum.charCodeAt(1) < 0x80 ? sum : "";
};

export function decodeText(bytes: Uint8Array, view: DataView, start: number, end: number): string {
  const size = end - start;
  if (size > SHORT) return decodeLong(bytes, start, end);
  const list = lists[size];
  for (let index = 0; index < size; index++) {
    const byte = bytes[start + index];
    if (byte >= 0x80) return decodeNonAscii(bytes, view, start, end);
    list[index] = byte;
  }
  return String.fromCharCode.apply(null, list);
}

const units = /*#__PURE__*/ new Uint16Array(SHORT);

const decodeNonAscii = (bytes: Uint8Array, view: DataView, start: number, end: number): string => {
  if (end - start > SHORT || end + 3 > bytes.length) return decodeLong(bytes, start, end);
  let length = 0;
  let at = start;
  for (; at < end; length++) {
    const word = view.getInt32(at, true);
    if ((word & 0x80) === 0) {
      units[length] = word & 0x7f;
      at++;
    } else if ((word & 0xc0_c0f0) === 0x80_80e0) {
      const point = ((word & 0xf) << 12) | ((word >> 2) & 0xfc0) | ((word >> 16) & 0x3f);
      if (point < 0x800 || (point & 0xf800) === 0xd800) break;
      units[length] = point;
      at += 3;
    } else if ((word & 0xc0e0) === 0x80c0 && (word & 0x1e) !== 0) {
      units[length] = ((word & 0x1f) << 6) | ((word >> 8) & 0x3f);
      at += 2;
    } else {
      break;
    }
  }
  // Characters of four bytes, and errors, are left to the native decoder.
  if (at !== end) return decodeLong(bytes, start, end);
  const list = lists[length];
  for (let index = 0; index < length; index++) list[index] = units[index];
  return String.fromCharCode.apply(null, list);
};

function decodeLong(bytes: Uint8Array, start: number, end: number): string {
  const part = bytes.subarray(start, end);
  try {
    // Browsers refuse to decode memory that is shared or resizable, so that is copied first.
    const { buffer } = part;
    return strict.decode(buffer instanceof ArrayBuffer && !buffer.resizable ? part : new Uint8Array(part));
  } catch (error) {
    // The error is recognised by its name, since the decoder may belong to another realm.
    if ((error as Error).name === "TypeError" && end - start < 0x1fff_ffe8)
      throw notUtf8(start + validBytes(part));
    throw new Fault("sizeLimit", "the string is over this JavaScript engine's limit on length", start);
  }
}

/** How many bytes come before the first that a lenient decoder replaces. */
function validBytes(bytes: Uint8Array): number {
  const mended = new TextEncoder().encode(
    new TextDecoder("utf-8", { ignoreBOM: true }).decode(new Uint8Array(bytes)),
  );
  let valid = mended.findIndex((byte, at) => byte !== bytes[at]);
  while (valid > 0 && (mended[valid] & 0xc0) === 0x80) valid--;
  return valid;
}

function notUtf8(offset: number): Error {
  return new Fault("invalidValue", "the string is not valid UTF-8", offset);
}
