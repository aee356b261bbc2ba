/**
 * The buffer that FlatBuffers are written into. They are written backward, so that the target of each offset
 * is known when the offset is stored.
 *
 * The slab is a constant, which lets the compiler build its address and size into the code. When it is full
 * its content moves to a chunk, and writing starts at its end again. Writers pass the position `p` of the
 * latest byte along, and return the new one.
 */

import { encodingAlready } from "../error.js";
import { type Bounds, DEFAULTS, tooLarge } from "../limits.js";

/** Enough for the largest table or struct. */
const SIZE = 1 << 17;
/** The bytes that are free after any call that makes room, so that a few words need no test. */
const SLACK = 32;
const LONGEST_TAIL = 2048;

const bytes = /*#__PURE__*/ new Uint8Array(SIZE);
const view = /*#__PURE__*/ new DataView(bytes.buffer);
/** Cached views of the slab's end, by length. Making a view takes longer than encoding a small message. */
const tails = /*#__PURE__*/ new Array<Uint8Array | undefined>(LONGEST_TAIL);

const state = {
  /** The position at which the buffer would end, had nothing moved to chunks. */
  end: SIZE,
  /** What lies after the slab's content, from the last to the first. */
  chunks: [] as Uint8Array[],
  limits: DEFAULTS,
  isBusy: false,
};

// V8 folds a module's own constants into the code, but loads and tests an import or an export at every use.
// So these are functions, and modules on the hot path copy what they import into constants.
export const slabView = (): DataView => view;
export const slabLimits = (): Bounds => state.limits;

/** Claims the slab for one message, and returns the first position. {@link release} must follow. */
export function acquire(limits: Bounds): number {
  if (state.isBusy) throw encodingAlready();
  state.isBusy = true;
  if (state.limits !== limits) state.limits = limits;
  state.end = SIZE;
  return SIZE;
}

export function release(): void {
  state.isBusy = false;
  if (state.chunks.length !== 0) state.chunks = [];
}

/** How many bytes have been written. Unlike a position, this stays valid when the slab moves to a chunk. */
export function written(p: number): number {
  return state.end - p;
}

export function checkSize(p: number): void {
  if (state.end - p > state.limits.maxSize) throw tooLarge(state.limits);
}

/** Makes room for `size` bytes, which are no more than 64 KiB. */
export function room(p: number, size: number): number {
  return p < size + SLACK ? flush(p) : p;
}

function flush(p: number): number {
  checkSize(p);
  state.chunks.push(bytes.slice(p));
  state.end += SIZE - p;
  return SIZE;
}

/**
 * Writes bytes as they are. Large data is copied only by {@link content}, so it must not change until then.
 */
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

/** Returns the finished buffer. Writing the next one may overwrite it. */
export function content(p: number): Uint8Array {
  const size = state.end - p;
  if (size < LONGEST_TAIL) return (tails[size] ??= bytes.subarray(p));
  if (state.chunks.length === 0) return bytes.subarray(p);
  const all = new Uint8Array(size);
  let filled = 0;
  for (const chunk of [bytes.subarray(p), ...state.chunks.toReversed()]) {
    all.set(chunk, filled);
    filled += chunk.length;
  }
  return all;
}
