/**
 * Writes a FlatBuffer backward, each part after all that it points to.
 *
 * A part is known by its *mark*: the bytes that the buffer had once it was written. Alignment counts from the
 * end too, which holds from the start as well since the whole is padded to the widest alignment in it.
 */

import { encodeText, putShortText, SHORT_TEXT } from "../encode-text.js";
import { depthWithin, tooManyTables } from "../limits.js";
import { checkSize, outputLimits, putRaw, room, slab, slabView, takeBack, written } from "../output.js";
import type { WriteFields } from "../protobuf/codec.js";
import { bytes as checkedBytes } from "../values.js";

const bytes = /*#__PURE__*/ slab();
const view = /*#__PURE__*/ slabView();

const buffer = { alignment: 4 };

export function startBuffer(): void {
  buffer.alignment = 4;
}

export function enterTable(depth: number): void {
  if (depth < 0) throw tooManyTables(outputLimits());
}

export function putZeros(p: number, size: number): number {
  p = room(p, size);
  for (const start = p - size; p > start;) bytes[--p] = 0;
  return p;
}

/** Pads so that the position is aligned, to at least 4, once `size` more bytes are written. */
export function align(p: number, alignment: number, size: number): number {
  if (alignment > buffer.alignment) buffer.alignment = alignment;
  return putZeros(p, -(written(p) + size) & (alignment - 1));
}

/** Writes the length before the elements of a vector. That of a `vector64` has 8 bytes. */
export function startVector(p: number, length: number, lengthSize: number): number {
  p = room(p, 0);
  if (lengthSize === 8) view.setInt32((p -= 4), 0, true);
  view.setInt32(p - 4, length, true);
  return p - 4;
}

/** There must be room for it. */
export function putOffset(p: number, mark: number): number {
  view.setInt32(p - 4, written(p - 4) - mark, true);
  return p - 4;
}

/** A vector of offsets, in which a mark of 0 stands for a union's NONE. */
export function putOffsets(p: number, marks: readonly number[], alignment: number): number {
  p = align(p, alignment, 4 * marks.length);
  for (let index = marks.length - 1; index >= 0; index--) {
    p = marks[index] === 0 ? putZeros(p, 4) : putOffset(room(p, 0), marks[index]);
  }
  return startVector(p, marks.length, 4);
}

/** The NUL after a string of `size` bytes, and its padding. */
function terminate(p: number, size: number): number {
  view.setInt32(p - 4, 0, true);
  return p - 4 + ((written(p) + size) & 3);
}

export function putText(p: number, text: unknown): number {
  p = room(p, 3 * SHORT_TEXT);
  if (typeof text !== "string" || text.length > SHORT_TEXT) {
    const data = encodeText(text);
    return startVector(putRaw(terminate(p, data.length), data), data.length, 4);
  }
  // The padding comes first, so the size is guessed. Text that is not ASCII is written again.
  const end = terminate(p, text.length);
  let start = putShortText(end, text);
  const size = end - start;
  if (((size ^ text.length) & 3) !== 0) start = putShortText(terminate(p, size), text);
  view.setInt32(start - 4, size, true);
  return start - 4;
}

export function putByteVector(p: number, value: unknown, alignment: number, lengthSize: number): number {
  const data = checkedBytes(value);
  return startVector(putRaw(align(p, alignment, data.length), data), data.length, lengthSize);
}

/** The fields with numbers above 1023, as Protobuf. If none is set, it writes nothing. */
export function putOverflow(p: number, message: unknown, depth: number, write: WriteFields): number {
  const mark = written(p);
  p = write(p, message, depthWithin(outputLimits(), depth));
  if (written(p) === mark) return p;
  // Only now is it known how much padding belongs behind them.
  const [fields, before] = takeBack(p, written(p) - mark);
  return putByteVector(before, fields, 4, 4);
}

export function putRoot(p: number, identifier: number | undefined, isFramed: boolean): number {
  const root = written(p);
  p = align(p, buffer.alignment, 4 + (identifier === undefined ? 0 : 4) + (isFramed ? 4 : 0));
  if (identifier !== undefined) view.setInt32((p -= 4), identifier, true);
  p = putOffset(p, root);
  checkSize(written(p));
  return isFramed ? startVector(p, written(p), 4) : p;
}
