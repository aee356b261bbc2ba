/** Writes Protobuf's values backward. Each leaves room for a tag, which generated code stores itself. */

import { encodeText, putShortText, SHORT_TEXT } from "../encode-text.js";
import { invalid } from "../error.js";
import { tooDeep } from "../limits.js";
import { outputLimits, putRaw, room, setInt64, setUint64, slab, slabView, written } from "../output.js";
import { bytes as checkedBytes, int64 } from "../values.js";

const bytes = /*#__PURE__*/ slab();
const view = /*#__PURE__*/ slabView();

/** What four bytes of a varint can hold. */
const FOUR_BYTES = 0x1000_0000;

export function enterMessage(p: number, depth: number): number {
  if (depth < 0) throw tooDeep(outputLimits());
  return room(p, 0);
}

/** Gives each seven of 28 bits a byte. */
function spread(bits: number): number {
  return (bits & 0x7f) | ((bits << 1) & 0x7f00) | ((bits << 2) & 0x7f_0000) | ((bits << 3) & 0x7f00_0000);
}

/** A varint of up to 28 bits, with no branch on its length. What it spills lands where nothing is yet. */
function putLast(p: number, bits: number): number {
  const size = (((31 - Math.clz32(bits | 1)) * 37) >> 8) + 1;
  view.setInt32(p - 4, (spread(bits) << (32 - 8 * size)) | 0x80_8080, true);
  return p - size;
}

/** The low 28 bits, as four bytes of a varint that goes on. */
function putGroup(p: number, bits: number): number {
  view.setInt32(p - 4, spread(bits) | 0x8080_8080, true);
  return p - 4;
}

/** Any safe integer from 0. */
export function putUint32(p: number, value: number): number {
  p = room(p, 0);
  if (value < FOUR_BYTES) return putLast(p, value);
  return putGroup(putLast(p, (value / FOUR_BYTES) | 0), value);
}

/** Any safe integer below 0, which takes ten bytes. */
function putNegative(p: number, value: number): number {
  p = room(p, 0) - 2;
  view.setUint16(p, 0x01ff, true);
  return putGroup(putGroup(p, Math.floor(value / FOUR_BYTES)), value);
}

function putBig(p: number, value: bigint): number {
  const rest = Number(value >> 28n);
  const low = Number(value & 0xfff_ffffn);
  return rest === 0 ? putUint32(p, low) : putGroup(putUint32(p, rest), low);
}

export function putInt32(p: number, value: number): number {
  return value >= 0 ? putUint32(p, value) : putNegative(p, value);
}

export function putSint32(p: number, value: number): number {
  return putUint32(p, ((value << 1) ^ (value >> 31)) >>> 0);
}

// The values of these are not checked yet, since the check also tells a number from a bigint.

export function putInt64(p: number, value: unknown): number {
  if (Number.isSafeInteger(value)) return putInt32(p, value as number);
  return putBig(p, BigInt.asUintN(64, int64(value, true)));
}

export function putUint64(p: number, value: unknown): number {
  if (Number.isSafeInteger(value) && (value as number) >= 0) return putUint32(p, value as number);
  return putBig(p, int64(value, false));
}

export function putSint64(p: number, value: unknown): number {
  if (typeof value === "number" && Number.isSafeInteger(2 * value) && Number.isInteger(value)) {
    return putUint32(p, value >= 0 ? 2 * value : -2 * value - 1);
  }
  const exact = int64(value, true);
  return putBig(p, (exact << 1n) ^ (exact >> 63n));
}

export function putFixed64(p: number, value: unknown): number {
  p = room(p, 0) - 8;
  setUint64(p, value);
  return p;
}

export function putSfixed64(p: number, value: unknown): number {
  p = room(p, 0) - 8;
  setInt64(p, value);
  return p;
}

export function putFixed32(p: number, value: number): number {
  p = room(p, 0) - 4;
  view.setInt32(p, value, true);
  return p;
}

export function putFloat(p: number, value: number): number {
  p = room(p, 0) - 4;
  view.setFloat32(p, value, true);
  return p;
}

export function putDouble(p: number, value: number): number {
  p = room(p, 0) - 8;
  view.setFloat64(p, value, true);
  return p;
}

function putSize(p: number, size: number): number {
  if (size >= 0x80) return putUint32(p, size);
  bytes[--p] = size;
  return p;
}

/** The length of all that has been written since the message had `mark` bytes. */
export function putLength(p: number, mark: number): number {
  p = room(p, 0);
  return putSize(p, written(p) - mark);
}

export function putString(p: number, text: unknown): number {
  if (typeof text !== "string" || text.length > SHORT_TEXT) return putBytes(p, encodeText(text));
  const end = room(p, 3 * SHORT_TEXT);
  p = putShortText(end, text);
  return putSize(p, end - p);
}

export function putBytes(p: number, value: unknown): number {
  const data = checkedBytes(value);
  return putSize(putRaw(p, data), data.length);
}

export function putUnknown(p: number, fields: unknown): number {
  return putRaw(p, checkedBytes(fields));
}

/** For a field of a `.fbs` whose slot or tag would need a number that Protobuf does not allow. */
export function noNumber(): Error {
  return invalid("this field has no legal Protobuf number");
}
