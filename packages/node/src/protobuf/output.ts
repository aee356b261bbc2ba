/**
 * Where Protobuf is written: forward, in the caller's buffer while that has room, and otherwise in one of ours.
 *
 * Writers pass the position `p` of the next byte along, and return the new one. It changes when the message
 * moves to another buffer, so a place is caches as a *mark*: its distance from the message's start.
 */

import { encodingAlready, invalid } from "../error.js";
import { type Bounds, DEFAULTS, tooLarge } from "../limits.js";

/** Writes the fields of a message. `depth` is the levels that are left below it. */
export type WriteFields = (p: number, message: unknown, depth: number) => number;

/** The bytes that are free at any position up to the limit: enough for a tag and a number or a short string. */
const SLACK = 128;
const FIRST_SIZE = 1 << 16;
/** No larger buffer, ours or the caller's, is kept alive between messages. */
const LARGEST_KEPT = 1 << 24;
const LONGEST_HEAD = 2048;

class Space {
  readonly view: DataView;
  readonly length: number;

  constructor(readonly bytes: Uint8Array) {
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.length = bytes.length;
  }
}

const first = /*#__PURE__*/ new Space(/*#__PURE__*/ new Uint8Array(FIRST_SIZE));
/**
 * Cached views of the start of `first`, by length. Making a view takes longer than encoding a small message.
 */
const heads = /*#__PURE__*/ new Array<Uint8Array | undefined>(LONGEST_HEAD);

const state = {
  space: first,
  view: first.view,
  start: 0,
  limit: 0,
  limits: DEFAULTS,
  isBusy: false,
  /** The largest buffer of ours that is kept. */
  own: first,
  /**
   * The caller's latest buffer. It gets a space of its own only when it comes again, as a DataView is slow to
   * make.
   */
  seen: first.bytes,
  target: first,
  /**
   * Where the message starts in the caller's buffer, or -1, and how far it got before it moved to one of
   * ours.
   */
  targetStart: -1,
  targetEnd: 0,
};

/** The part of the state that writers may read. */
export const output = (): Readonly<Pick<typeof state, "view" | "space" | "start" | "limit" | "limits">> =>
  state;

const use = (space: Space, start: number): void => {
  if (state.space !== space) {
    state.space = space;
    state.view = space.view;
  }
  state.start = start;
  state.limit = space.length - SLACK;
};

/** Moves the message to a buffer with room for `size` more bytes, and returns the new position. */
export function grow(p: number, size: number): number {
  const message = state.space.bytes.subarray(state.start, p);
  const needed = message.length + size + SLACK;
  if (needed - SLACK > state.limits.maxSize) throw tooLarge(state.limits);
  const space = needed <= state.own.length ? state.own : new Space(new Uint8Array(needed + message.length));
  if (space.length <= LARGEST_KEPT) state.own = space;
  if (state.space === state.target) state.targetEnd = p;
  space.bytes.set(message);
  use(space, 0);
  return message.length;
}

/**
 * Refuses `data` if it is a view of a part of the target that the message has overwritten. Asking a small
 * array for its buffer is slow, so this flips a byte of the target for a moment, and sees whether `data`
 * changes too.
 */
export function checkIntact(p: number, data: Uint8Array): void {
  if (state.targetStart < 0) return;
  const { bytes } = state.target;
  const origin = data.byteOffset - bytes.byteOffset;
  const at = Math.max(origin, state.targetStart);
  if (at >= origin + data.length || at >= (state.space === state.target ? p : state.targetEnd)) return;
  const before = data[at - origin];
  bytes[at] ^= 1;
  const isSame = data[at - origin] !== before;
  bytes[at] ^= 1;
  if (isSame) throw invalid("these bytes are a view of the target, where the message has overwritten them");
}

/** Writes a message into `space` from `start`, and returns its size. */
const run = (
  write: WriteFields,
  message: unknown,
  limits: Bounds,
  depth: number,
  space: Space,
  start: number,
) => {
  if (state.isBusy) throw encodingAlready();
  if (state.limits !== limits) state.limits = limits;
  use(space, start);
  state.targetStart = space === first ? -1 : start;
  state.isBusy = true;
  let size;
  try {
    size = write(start, message, depth) - state.start;
  } finally {
    state.isBusy = false;
  }
  if (size > limits.maxSize) throw tooLarge(limits);
  return size;
};

/** The message that has been written to a buffer of ours. */
function written(size: number): Uint8Array {
  const { space } = state;
  use(first, 0);
  const isSmall = space === first && size < LONGEST_HEAD;
  return isSmall ? (heads[size] ??= space.bytes.subarray(0, size)) : space.bytes.subarray(0, size);
}

/** The bytes of a message, which last until the next is written. */
export function writeMessage(
  write: WriteFields,
  message: unknown,
  limits: Bounds,
  depth: number,
): Uint8Array {
  return written(run(write, message, limits, depth, first, 0));
}

/** Returns the size if the message is in `target`, and otherwise its bytes as {@link writeMessage} does. */
export function writeMessageInto(
  write: WriteFields,
  message: unknown,
  limits: Bounds,
  target: Uint8Array,
  offset: number,
): number | Uint8Array {
  const { target: known } = state;
  const space = known.bytes === target && known.length === target.length ? known : spaceForTarget(target);
  const size = run(write, message, limits, limits.maxDepth, space, space === first ? 0 : offset);
  return state.space.bytes === target ? size : written(size);
}

function spaceForTarget(target: Uint8Array): Space {
  if (state.seen === target && target.length !== 0) return (state.target = new Space(target));
  if (target.buffer.byteLength <= LARGEST_KEPT) state.seen = target;
  return first;
}
