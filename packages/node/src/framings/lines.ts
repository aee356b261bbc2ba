/** Messages as lines of Base64 or hex. */

import { malformed } from "../error.js";
import type { Frame, Framing, Source } from "../framing.js";
import { LARGEST, tooLarge } from "../limits.js";
import type { GrowingBuffer } from "../stream.js";

const BASE64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const HEX = "0123456789abcdef";
const LINE_FEED = 0x0a;
const RETURN = 0x0d;
const EQUALS = 0x3d;
const ZERO = 0x30;
const X = 0x78;

/** The value of each byte as a digit, or -1. */
function valuesOf(alphabet: string, respell: (character: string) => string): Int8Array {
  return Int8Array.from({ length: 256 }, (_, byte) => alphabet.indexOf(respell(String.fromCharCode(byte))));
}

const STANDARD = /*#__PURE__*/ valuesOf(BASE64, (it) => it);
const URL_SAFE = /*#__PURE__*/ valuesOf(BASE64, (it) => ({ "-": "+", _: "/", "+": "-", "/": "_" })[it] ?? it);
const HEX_VALUES = /*#__PURE__*/ valuesOf(HEX, (it) => it.toLowerCase());

/** Each message is a line of Base64. Blank lines are passed over, so an empty message is `=`. */
export const base64: Framing = {
  name: "base64",
  cut: (bytes, at, source) => cutLine(bytes, at, source, readBase64),
  write(message, stream) {
    spell(message, BASE64, 6, stream);
    const padding = message.length === 0 ? 1 : (2 * message.length) % 3;
    for (let count = 0; count < padding; count++) stream.push(EQUALS);
    stream.push(LINE_FEED);
  },
};

/** Each message is a line of hex. Blank lines are passed over, so an empty message is `0x`. */
export const hex: Framing = {
  name: "hex",
  cut: (bytes, at, source) => cutLine(bytes, at, source, readHex),
  write(message, stream) {
    if (message.length === 0) stream.append(Uint8Array.of(ZERO, X));
    spell(message, HEX, 4, stream);
    stream.push(LINE_FEED);
  },
};

/** Reads the text of `line` from `start` to `end` into `out`, and returns the size of the message. */
type ReadLine = (line: Uint8Array, start: number, end: number, out: Uint8Array) => number;

/** Most messages fit in here. Each is read before the next is cut, so all streams can share it. */
const scratch = /*#__PURE__*/ new Uint8Array(16384);

function cutLine(bytes: Uint8Array, at: number, source: Source, read: ReadLine): Frame | undefined {
  const isMark =
    source.position === 0 && bytes[at] === 0xef && bytes[at + 1] === 0xbb && bytes[at + 2] === 0xbf;
  if (isMark) return { length: 3 };
  const feed = bytes.indexOf(LINE_FEED, at + source.seen);
  const line = bytes.subarray(at, feed === -1 ? bytes.length : feed);
  let [start, end] = [0, line.length - Number(line.at(-1) === RETURN)];
  // The longest spelling of a byte is `0x0a, `. The message's own size is checked when it is read.
  if (end > Math.min(6 * source.limits.maxSize + 64, LARGEST)) throw tooLarge(source.limits);
  if (feed === -1 && !source.hasEnded) return undefined;

  const length = line.length + Number(feed !== -1);
  while (start < end && isSpace(line[start])) start++;
  while (start < end && isSpace(line[end - 1])) end--;
  if (start === end) return { length };
  const out = end <= scratch.length ? scratch : new Uint8Array(end);
  return { length, message: out.subarray(0, read(line, start, end, out)) };
}

function isSpace(byte: number): boolean {
  return byte === 0x20 || byte === 0x09 || byte === RETURN;
}

/** Takes either alphabet, with or without padding. */
function readBase64(line: Uint8Array, start: number, end: number, out: Uint8Array): number {
  let last = end;
  while (line[last - 1] === EQUALS) last--;
  const digits = last - start;
  const isWhole = digits % 4 !== 1 && end - last <= (digits === 0 ? 1 : -digits & 3);
  const size =
    unspell(line, start, last, STANDARD, 6, out, 0) ?? unspell(line, start, last, URL_SAFE, 6, out, 0);
  if (size === undefined || !isWhole) throw misspelt(line, start, end, "Base64", /[\w+/=-]/);
  return size;
}

/** Takes hex as programs print it: `0a03`, `0a 03`, `0a:03`, `0x0a, 0x03` or `\x0a\x03`. */
function readHex(line: Uint8Array, start: number, end: number, out: Uint8Array): number {
  // A carriage return is none. It would join the messages of a file whose lines end in one.
  const isSeparator = (byte: number) => [0x20, 0x09, 0x2c, 0x3a, 0x5c].includes(byte);
  let size: number | undefined = 0;
  for (let at = start; at < end; at++) {
    const word = at + (line[at] === X ? 1 : line[at] === ZERO && (line[at + 1] | 0x20) === X ? 2 : 0);
    for (at = word; at < end && HEX_VALUES[line[at]] >= 0;) at++;
    const isWhole = (at - word) % 2 === 0 && (at === end || isSeparator(line[at]));
    size = isWhole ? unspell(line, word, at, HEX_VALUES, 4, out, size) : undefined;
    if (size === undefined) throw misspelt(line, start, end, "hex", /[\dA-Fa-fx \t,:\\]/);
  }
  return size;
}

function misspelt(line: Uint8Array, start: number, end: number, name: string, allowed: RegExp): Error {
  const at = line.findIndex(
    (byte, at) => at >= start && at < end && !allowed.test(String.fromCharCode(byte)),
  );
  if (at === -1) return malformed(0, `the line is not whole ${name}, and may be cut short`);
  const byte = line[at];
  const found =
    byte >= 0x20 && byte < 0x7f ? String.fromCharCode(byte) : `\\x${HEX[byte >> 4]}${HEX[byte & 15]}`;
  return malformed(at, `expected ${name}, found \`${found}\``);
}

/** Appends a digit for every `width` bits. */
function spell(message: Uint8Array, alphabet: string, width: number, stream: GrowingBuffer): void {
  const mask = alphabet.length - 1;
  let [bits, count] = [0, 0];
  for (let at = 0; at < message.length; at++) {
    bits = (bits << 8) | message[at];
    for (count += 8; count >= width;) stream.push(alphabet.charCodeAt((bits >> (count -= width)) & mask));
  }
  if (count > 0) stream.push(alphabet.charCodeAt((bits << (width - count)) & mask));
}

/**
 * Adds digits of `width` bits to the `size` bytes in `out`. It returns the new size, unless a byte is no
 * digit.
 */
function unspell(
  line: Uint8Array,
  at: number,
  end: number,
  values: Int8Array,
  width: number,
  out: Uint8Array,
  size: number,
): number | undefined {
  for (let bits = 0, count = 0; at < end; at++) {
    const value = values[line[at]];
    if (value < 0) return undefined;
    bits = (bits << width) | value;
    if ((count += width) >= 8) out[size++] = bits >> (count -= 8);
  }
  return size;
}
