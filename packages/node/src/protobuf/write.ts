/** Writes Protobuf's fields. Each function checks its value. A tag of 0 is none, as in a packed run. */

import * as encoding from "../encode-text.js";
import { invalid, within } from "../error.js";
import { tooDeep } from "../limits.js";
import { checkProperties, type Properties } from "../properties.js";
import { unknownFields } from "../unknown.js";
import * as values from "../values.js";
import { checkIntact, grow, output } from "./output.js";

// V8 folds a module's own constants into the code, but loads and tests an import or an export at every use.
const { encodeText, putAscii, putStaged, putUnits, SHORT_TEXT, STAGED_TEXT, stageText } = encoding;
const { bool, bytes, double, float, int32, int64, setInt64, setUint64, uint32 } = values;
const out = /*#__PURE__*/ output();

/** What four bytes of a varint can hold. */
const FOUR_BYTES = 0x1000_0000;

/** Writes the low 28 bits as four bytes of a varint, each with its continuation bit. */
const putGroup = (p: number, bits: number): number => {
  const halves = (bits & 0x3fff) | ((bits << 2) & 0x3fff_0000);
  out.view.setInt32(p, (halves + (halves & 0x3f80_3f80)) | 0x8080_8080, true);
  return p + 4;
};

/**
 * Writes a safe integer that is not negative. Its last two to four bytes are written by two stores that may
 * overlap, so that no byte after it changes.
 *
 * This and `putString` call nothing on their usual path. V8 inlines only so much into a message's function,
 * and each helper that it leaves out is another call for every field.
 */
const putUnsigned = (p: number, tag: number, value: number): number => {
  if (p > out.limit) p = grow(p, 0);
  if (tag >= 0x80) p = putUnsigned(p, 0, tag);
  else if (tag !== 0) out.view.setUint8(p++, tag);
  let last = value | 0;
  if (value >= FOUR_BYTES) {
    p = putGroup(p, last);
    last = (value / FOUR_BYTES) | 0;
  }
  if (last < 0x80) {
    out.view.setUint8(p, last);
    return (p + 1) | 0;
  }
  const spare = ((Math.clz32(last) - 4) * 37) >> 8;
  const halves = (last & 0x3fff) | ((last << 2) & 0x3fff_0000);
  const word = (halves + (halves & 0x3f80_3f80)) | 0 | (0x80_8080 >> (spare << 3));
  out.view.setUint16(p, word, true);
  out.view.setUint16((p + 2 - spare) | 0, word >> (16 - (spare << 3)), true);
  return (p + 4 - spare) | 0;
};

/** Writes a negative safe integer, which takes ten bytes. */
function putNegative(p: number, value: number): number {
  p = putGroup(putGroup(p, value), Math.floor(value / FOUR_BYTES));
  out.view.setUint16(p, 0x01ff, true);
  return p + 2;
}

function putBig(p: number, value: bigint): number {
  const [low, rest] = [Number(value & 0xfff_ffffn), Number(value >> 28n)];
  return rest === 0 ? putUnsigned(p, 0, low) : putUnsigned(putGroup(p, low), 0, rest);
}

/** Writes a tag, and makes room for a number or a short string after it. */
const start = (p: number, tag: number): number => {
  if (p > out.limit) p = grow(p, 0);
  if (tag >= 0x80) return putUnsigned(p, 0, tag);
  if (tag !== 0) out.view.setUint8(p++, tag);
  return p;
};

/** Writes a tag and a length, and makes room for that many bytes. */
const startSized = (p: number, tag: number, size: number): number => {
  p = start(p, tag);
  if (p + size > out.limit) p = grow(p, size);
  if (size >= 0x80) return putUnsigned(p, 0, size);
  out.view.setUint8(p, size);
  return p + 1;
};

export const putTag = start;

export function enterMessage(depth: number): void {
  if (depth < 0) throw tooDeep(out.limits);
}

/** Refuses a property that is no field. Returns whether unknown fields will be written. */
export function checkMessage(message: unknown, known: Properties): boolean {
  return unknownFields(checkProperties(message, known, out.limits).$unknown, out.limits) !== undefined;
}

/** Starts a message or a packed run, whose length is guessed to take one byte. */
export function open(p: number, tag: number): number {
  return start(p, tag) + 1;
}

export function mark(p: number): number {
  return p - out.start;
}

/**
 * Fills in the length of all that follows a mark. If that takes over one byte, the body moves to make room.
 * So a byte moves once for each level above it, which the limit on depth bounds.
 */
export function close(p: number, mark: number): number {
  const size = p - out.start - mark;
  if (size >= 0x80) return closeLong(p, size);
  out.view.setUint8(p - size - 1, size);
  return p;
}

function closeLong(p: number, size: number): number {
  if (p > out.limit) p = grow(p, 0);
  const more = ((31 - Math.clz32(size)) / 7) | 0;
  const { bytes } = out.space;
  let at = p - size - 1;
  bytes.copyWithin(at + 1 + more, at + 1, p);
  for (; size >= 0x80; size >>>= 7) bytes[at++] = size | 0x80;
  bytes[at] = size;
  return p + more;
}

export function putBool(p: number, tag: number, value: unknown): number {
  p = start(p, tag);
  out.view.setUint8(p, bool(value));
  return p + 1;
}

export function putInt32(p: number, tag: number, value: unknown): number {
  if (typeof value === "number" && (value & 0x7fff_ffff) === value) return putUnsigned(p, tag, value);
  return putNegative(start(p, tag), int32(value));
}

export function putUint32(p: number, tag: number, value: unknown): number {
  return putUnsigned(p, tag, typeof value === "number" && value >>> 0 === value ? value : uint32(value));
}

export function putSint32(p: number, tag: number, value: unknown): number {
  const number = int32(value);
  return putUnsigned(p, tag, ((number << 1) ^ (number >> 31)) >>> 0);
}

export function putInt64(p: number, tag: number, value: unknown): number {
  if (Number.isSafeInteger(value) && (value as number) >= 0) return putUnsigned(p, tag, value as number);
  return putOtherInt64(start(p, tag), value);
}

function putOtherInt64(p: number, value: unknown): number {
  if (Number.isSafeInteger(value)) return putNegative(p, value as number);
  return putBig(p, BigInt.asUintN(64, int64(value, true)));
}

export function putUint64(p: number, tag: number, value: unknown): number {
  if (Number.isSafeInteger(value) && (value as number) >= 0) return putUnsigned(p, tag, value as number);
  return putBig(start(p, tag), int64(value, false));
}

export function putSint64(p: number, tag: number, value: unknown): number {
  p = start(p, tag);
  if (typeof value === "number" && Number.isInteger(value) && Number.isSafeInteger(2 * value)) {
    return putUnsigned(p, 0, value >= 0 ? 2 * value : -2 * value - 1);
  }
  const exact = int64(value, true);
  return putBig(p, (exact << 1n) ^ (exact >> 63n));
}

export function putFixed32(p: number, tag: number, value: unknown): number {
  p = start(p, tag);
  out.view.setUint32(p, uint32(value), true);
  return p + 4;
}

export function putSfixed32(p: number, tag: number, value: unknown): number {
  p = start(p, tag);
  out.view.setInt32(p, int32(value), true);
  return p + 4;
}

export function putFixed64(p: number, tag: number, value: unknown): number {
  p = start(p, tag);
  setUint64(out.view, p, value);
  return p + 8;
}

export function putSfixed64(p: number, tag: number, value: unknown): number {
  p = start(p, tag);
  setInt64(out.view, p, value);
  return p + 8;
}

export function putFloat(p: number, tag: number, value: unknown): number {
  p = start(p, tag);
  out.view.setFloat32(p, float(value), true);
  return p + 4;
}

export function putDouble(p: number, tag: number, value: unknown): number {
  if (p > out.limit || tag >= 0x80) p = start(p, tag);
  else out.view.setUint8(p++, tag);
  out.view.setFloat64(p, typeof value === "number" ? value : double(value), true);
  return (p + 8) | 0;
}

/** A packed run of floats, whose size is known beforehand. */
export function putFloats(p: number, tag: number, list: readonly unknown[], size: 4 | 8): number {
  const { length } = list;
  p = startSized(p, tag, size * length);
  const { view } = out;
  let index = 0;
  try {
    if (size === 8) for (; index < length; index++) view.setFloat64(p + 8 * index, double(list[index]), true);
    else for (; index < length; index++) view.setFloat32(p + 4 * index, float(list[index]), true);
  } catch (error) {
    throw within(error, "", index);
  }
  return p + size * length;
}

export function putString(p: number, tag: number, text: unknown): number {
  if (typeof text !== "string" || text.length > SHORT_TEXT) return putLongString(p, tag, text);
  if (p > out.limit || tag >= 0x80) p = start(p, tag);
  else out.view.setUint8(p++, tag);
  const { view } = out;
  const size = putAscii(view, p + 1, text) ? text.length : putUnits(view, p + 1, text) - p - 1;
  view.setUint8(p, size);
  return (p + 1 + size) | 0;
}

const putLongString = (p: number, tag: number, text: unknown): number => {
  if (typeof text !== "string" || text.length > STAGED_TEXT) return putBytes(p, tag, encodeText(text));
  const size = stageText(text);
  p = startSized(p, tag, size);
  putStaged(out.view, p, size);
  return p + size;
};

export function putBytes(p: number, tag: number, value: unknown): number {
  const data = bytes(value);
  return putRaw(startSized(p, tag, data.length), data);
}

export function putUnknown(p: number, unknown: unknown): number {
  const data = unknownFields(unknown, out.limits);
  if (data === undefined) return p;
  return putRaw(p + data.length > out.limit ? grow(p, data.length) : p, data);
}

function putRaw(p: number, data: Uint8Array): number {
  if (data.length === 0) return p;
  checkIntact(p, data);
  out.space.bytes.set(data, p);
  return p + data.length;
}

/** For a field of a `.fbs` whose slot or tag would need a number that Protobuf does not allow. */
export function noNumber(): Error {
  return invalid("this field has no legal Protobuf number");
}
