/**
 * Where both binary formats are written: backward, so that a length or an offset is known when it is due.
 *
 * The slab is a constant, which lets the compiler build its address and size into the code. When it is full
 * its content moves to a chunk, and writing starts at its end again. Writers pass the position `p` of the
 * latest byte along, and return the new one.
 */

import { Fault, invalid } from "./error.js";
import { type Bounds, DEFAULTS, tooLarge } from "./limits.js";
import { int64 } from "./values.js";

/** Enough for the largest table or struct. */
const SIZE = 1 << 17;
/** The bytes that are free after any call that makes room, so that tags and lengths need no test. */
const SLACK = 32;
const LONGEST_TAIL = 2048;

const bytes = /*#__PURE__*/ new Uint8Array(SIZE);
const view = /*#__PURE__*/ new DataView(bytes.buffer);
/** The last so many bytes of the slab. Making such a view takes longer than encoding a small message. */
const tails = /*#__PURE__*/ new Array<Uint8Array | undefined>(LONGEST_TAIL);

const state = {
  /** The position at which the message would end, had nothing moved to chunks. */
  end: SIZE,
  /** What lies after the slab's content, from the last to the first. */
  chunks: [] as Uint8Array[],
  limits: DEFAULTS,
  isBusy: false,
};

// Functions and not constants, since the compiler folds only a module's own, unexported constants.
export const slab = (): Uint8Array => bytes;
export const slabView = (): DataView => view;
export const outputLimits = (): Bounds => state.limits;

/** Starts the output, and returns the first position. {@link release} must follow. */
export function acquire(limits: Bounds): number {
  if (state.isBusy) throw invalid("a getter encodes a message while its own is being encoded");
  state.isBusy = true;
  state.limits = limits;
  state.end = SIZE;
  return SIZE;
}

export function release(): void {
  state.isBusy = false;
  if (state.chunks.length !== 0) state.chunks = [];
}

/** Starts another message before what has been written. */
export function startMessage(p: number): void {
  state.end = p;
}

/** The bytes of the message so far. Unlike a position, this stays true of a place when the slab is emptied. */
export function written(p: number): number {
  return state.end - p;
}

export function checkSize(size: number): void {
  if (size > state.limits.maxSize) throw tooLarge(state.limits);
}

/** Makes room for `size` bytes, which are no more than 64 KiB. */
export function room(p: number, size: number): number {
  return p < size + SLACK ? flush(p) : p;
}

function flush(p: number): number {
  checkSize(written(p));
  state.chunks.push(bytes.slice(p));
  state.end += SIZE - p;
  return SIZE;
}

export function putRaw(p: number, data: Uint8Array): number {
  const size = data.length;
  if (size <= SIZE >> 1) {
    p = room(p, size) - size;
    if (size !== 0) bytes.set(data, p);
    return p;
  }
  p = flush(p);
  state.chunks.push(data);
  state.end += size;
  return p;
}

export function setInt64(at: number, value: unknown): void {
  if (Number.isSafeInteger(value)) setSafeInteger(at, value as number);
  else view.setBigInt64(at, int64(value, true), true);
}

export function setUint64(at: number, value: unknown): void {
  if (Number.isSafeInteger(value) && (value as number) >= 0) setSafeInteger(at, value as number);
  else view.setBigUint64(at, int64(value, false), true);
}

function setSafeInteger(at: number, value: number): void {
  view.setInt32(at, value, true);
  view.setInt32(at + 4, Math.floor(value / 0x1_0000_0000), true);
}

/** Removes the latest `size` bytes, and returns them and the new position. */
export function takeBack(p: number, size: number): [Uint8Array, number] {
  if (p + size <= SIZE) return [bytes.slice(p, p + size), p + size];
  const data = new Uint8Array(size);
  p = flush(p);
  for (let filled = 0; filled < size;) {
    const chunk = state.chunks.pop() as Uint8Array;
    const part = chunk.subarray(0, size - filled);
    if (part.length < chunk.length) state.chunks.push(chunk.subarray(part.length));
    data.set(part, filled);
    filled += part.length;
  }
  state.end -= size;
  return [data, p];
}

function outputSize(p: number): number {
  const { chunks } = state;
  return chunks.length === 0 ? SIZE - p : chunks.reduce((sum, chunk) => sum + chunk.length, SIZE - p);
}

export function toArray(p: number): Uint8Array<ArrayBuffer> {
  const output = new Uint8Array(outputSize(p));
  copyInto(p, output, 0);
  return output;
}

/** Returns the size. */
export function copyInto(p: number, target: Uint8Array, offset: number): number {
  const size = outputSize(p);
  if (size > target.length - offset) {
    const cause = `the message has ${size} bytes, over the limit of ${target.length - offset} left in the buffer`;
    throw new Fault("sizeLimit", cause);
  }
  const tail = SIZE - p;
  target.set(tail < LONGEST_TAIL ? (tails[tail] ??= bytes.subarray(p)) : bytes.subarray(p), offset);
  offset += tail;
  for (let index = state.chunks.length - 1; index >= 0; index--) {
    target.set(state.chunks[index], offset);
    offset += state.chunks[index].length;
  }
  return size;
}
