/** UTF-8 to strings. */

import { Fault } from "./error.js";

/** Up to this many bytes, a loop is faster than a call of the native decoder. */
const SHORT = 96;

const strict = /*#__PURE__*/ new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
const lenient = /*#__PURE__*/ new TextDecoder("utf-8", { ignoreBOM: true });
const units = /*#__PURE__*/ new Uint16Array(SHORT);
/** An argument list of each length. Adding strings together would leave a rope for the caller to flatten. */
const lists = /*#__PURE__*/ new Array<number[] | undefined>(SHORT + 1);

const BLOCK_BITS = 13;
const BLOCK = 1 << BLOCK_BITS;
/** A block's text goes on so far into the next one, for the strings that begin near its end. */
const OVERLAP = 256;
const STEP_BITS = 6;

const masked = /*#__PURE__*/ new Int32Array((BLOCK + OVERLAP) >> 2);
/** The first bytes of `masked`, for each number of steps. */
const heads = /*#__PURE__*/ new Array<Uint8Array | undefined>(((BLOCK + OVERLAP) >> STEP_BITS) + 1);

/** The zeros, or any other bytes, that must follow the input of {@link Blocks}. */
export const PADDING = 1 << STEP_BITS;

/**
 * The input as text, a block at a time and with the high bits cleared. An ASCII string is then a substring,
 * which is much cheaper than a call of the decoder, but may keep its block alive.
 */
export class Blocks {
  private readonly texts: (string | undefined)[];

  constructor(
    private readonly view: DataView,
    private readonly size: number,
  ) {
    this.texts = new Array<string | undefined>((size >> BLOCK_BITS) + 1);
  }

  /** The string, if it is ASCII and lies in one block. */
  ascii(start: number, end: number): string | undefined {
    const { view } = this;
    const block = start >> BLOCK_BITS;
    const base = block << BLOCK_BITS;
    if (end - base > BLOCK + OVERLAP) return undefined;
    let [at, bits] = [start, 0];
    for (; at + 4 <= end; at += 4) bits |= view.getInt32(at, true);
    bits |= view.getInt32(at, true) & ((1 << (8 * (end - at))) - 1);
    if ((bits & 0x8080_8080) !== 0) return undefined;
    return (this.texts[block] ??= this.decode(base)).substring(start - base, end - base);
  }

  private decode(base: number): string {
    const { view } = this;
    const steps = (Math.min(this.size - base, BLOCK + OVERLAP) + PADDING - 1) >> STEP_BITS;
    for (let word = 0; word < steps << (STEP_BITS - 2); word++) {
      masked[word] = view.getInt32(base + 4 * word, true) & 0x7f7f_7f7f;
    }
    return lenient.decode((heads[steps] ??= new Uint8Array(masked.buffer, 0, steps << STEP_BITS)));
  }
}

export function decodeText(bytes: Uint8Array, start: number, end: number): string {
  const size = end - start;
  if (size > SHORT) return decodeLong(bytes, start, end);
  const list = listOf(size);
  for (let index = 0; index < size; index++) {
    const byte = bytes[start + index];
    if (byte >= 0x80) return decodeWide(bytes, start, end);
    list[index] = byte;
  }
  return String.fromCharCode.apply(null, list);
}

function listOf(length: number): number[] {
  return (lists[length] ??= Array.from({ length }, () => 0));
}

function decodeWide(bytes: Uint8Array, start: number, end: number): string {
  let length = 0;
  for (let at = start; at < end;) {
    const first = bytes[at];
    if (first < 0x80) {
      units[length++] = first;
      at++;
      continue;
    }
    const size = Math.clz32(~first << 24);
    if (size < 2 || size > 4 || at + size > end) throw notUtf8(at);
    let point = first & (0x7f >> size);
    for (let next = 1; next < size; next++) {
      const byte = bytes[at + next];
      if ((byte & 0xc0) !== 0x80) throw notUtf8(at);
      point = (point << 6) | (byte & 0x3f);
    }
    if (size === 4) {
      if (point < 0x1_0000 || point > 0x10_ffff) throw notUtf8(at);
      units[length++] = 0xd7c0 + (point >> 10);
      point = 0xdc00 | (point & 0x3ff);
    } else if (point < (size === 2 ? 0x80 : 0x800) || (point & 0xf800) === 0xd800) {
      throw notUtf8(at);
    }
    units[length++] = point;
    at += size;
  }
  const list = listOf(length);
  for (let index = 0; index < length; index++) list[index] = units[index];
  return String.fromCharCode.apply(null, list);
}

function decodeLong(bytes: Uint8Array, start: number, end: number): string {
  const part = bytes.subarray(start, end);
  try {
    // Browsers decode no shared memory.
    return strict.decode(part.buffer instanceof ArrayBuffer ? part : new Uint8Array(part));
  } catch (error) {
    if (error instanceof TypeError && end - start < 0x1fff_ffe8) throw notUtf8(start);
    throw new Fault("sizeLimit", "the string is over this JavaScript engine's limit on length", start);
  }
}

function notUtf8(offset: number): Error {
  return new Fault("invalidValue", "the string is not valid UTF-8", offset);
}
