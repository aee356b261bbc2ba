/**
 * Writes a FlatBuffer backward, each part after all that it points to.
 *
 * A part is known by its *mark*: the size of the buffer just after the part was written. Alignment also
 * counts from the end. That aligns parts from the start too, since the whole is padded to its widest
 * alignment.
 */

import * as encoding from "../encode-text.js";
import { depthWithin, tooManyTables } from "../limits.js";
import { checkProperties, type Properties } from "../properties.js";
import { type WriteFields, writeMessage } from "../protobuf/output.js";
import { unknownFields } from "../unknown.js";
import { bytes } from "../values.js";
import * as slab from "./slab.js";

const { checkSize, putRaw, room, slabLimits, written } = slab;
const { encodeText, putAscii, putStaged, SHORT_TEXT, STAGED_TEXT, stageText } = encoding;
const view = /*#__PURE__*/ slab.slabView();

const buffer = { alignment: 4 };

export function startBuffer(): void {
  buffer.alignment = 4;
}

export function enterTable(depth: number): void {
  if (depth < 0) throw tooManyTables(slabLimits());
}

/**
 * Refuses a property that is no field, and any unknown data. It returns false, because a FlatBuffer never
 * keeps unknown fields, so that generated code can use it as it does `checkMessage`.
 */
export function checkTable(message: unknown, known: Properties): false {
  const limits = slabLimits();
  unknownFields(checkProperties(message, known, limits).$unknown, limits, "flatbuffers");
  return false;
}

export function putZeros(p: number, size: number): number {
  p = room(p, size);
  // The last word may reach into bytes that are not written yet, which is harmless.
  for (let zeroed = 0; zeroed < size; zeroed += 4) view.setInt32(p - zeroed - 4, 0, true);
  return p - size;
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

/** Writes an offset to the part at `mark`. The caller must have made room for it. */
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
const terminate = (p: number, size: number): number => {
  view.setInt32(p - 4, 0, true);
  return p - 4 + ((written(p) + size) & 3);
};

export function putText(p: number, text: unknown): number {
  p = room(p, 3 * STAGED_TEXT);
  if (typeof text !== "string" || text.length > STAGED_TEXT) {
    const data = encodeText(text);
    return startVector(putRaw(terminate(p, data.length), data), data.length, 4);
  }
  let size = text.length;
  let start = terminate(p, size) - size;
  if (size > SHORT_TEXT || !putAscii(view, start, text)) {
    size = stageText(text);
    putStaged(view, (start = terminate(p, size) - size), size);
  }
  view.setInt32(start - 4, size, true);
  return start - 4;
}

export function putByteVector(p: number, value: unknown, alignment: number, lengthSize: number): number {
  const data = bytes(value);
  return startVector(putRaw(align(p, alignment, data.length), data), data.length, lengthSize);
}

/** The fields with numbers above 1023, as Protobuf. If none is set, it writes nothing. */
export function putOverflow(p: number, message: unknown, depth: number, write: WriteFields): number {
  const limits = { ...slabLimits(), purpose: "flatbuffers" } as const;
  const fields = writeMessage(write, message, limits, depthWithin(limits, depth));
  return fields.length === 0 ? p : putByteVector(p, fields.slice(), 4, 4);
}

export function putRoot(p: number, identifier: number | undefined, isFramed: boolean): number {
  const root = written(p);
  p = align(p, buffer.alignment, 4 + (identifier === undefined ? 0 : 4) + (isFramed ? 4 : 0));
  if (identifier !== undefined) view.setInt32((p -= 4), identifier, true);
  p = putOffset(p, root);
  checkSize(p);
  return isFramed ? startVector(p, written(p), 4) : p;
}
