/**
 * Reads Protobuf's values from padded input.
 *
 * A number is read with no test of the end. Whoever reads up to an end calls `finish`, which notices if the
 * last one went past it.
 */

import { BYTES_COST, listTooLong, LONGEST_LIST, longList } from "../budget.js";
import { Fault, malformed } from "../error.js";
import { Input, PROPERTY_COST } from "../input.js";
import { tooDeep } from "../limits.js";
import { isLoss, type HasUnknown } from "../unknown.js";
import { type Int64, joined, narrowed } from "../values.js";

const VARINT = 0;
const FIXED64 = 1;
const LENGTH = 2;
const START_GROUP = 3;
const END_GROUP = 4;
const FIXED32 = 5;

const ITEM_END = (1 << 3) | END_GROUP;
const ITEM_NUMBER = (2 << 3) | VARINT;
const ITEM_MESSAGE = (3 << 3) | LENGTH;

const FOUR_BYTES = 0x1000_0000;
const HIGH_BITS = 0x8080_8080 | 0;

/** The cost of a list's first element, at which V8 makes room for 17. After that an array grows by half. */
const FIRST_COST = 184;
const ELEMENT_COST = 12;
/** In a packed run of at least this many bytes, the numbers are counted first, so the array need not grow. */
const LONG_RUN = 1 << 20;

/** Joins the low seven bits of each of four bytes. */
const gather = (word: number): number => {
  const halves = (word & 0x7f_007f) | ((word >> 1) & 0x3f80_3f80);
  return (halves & 0x3fff) | ((halves >> 2) & 0xfff_c000);
};

export class ProtobufReader extends Input {
  pos = 0;
  /** A message has ended without a required field. */
  isIncomplete = false;

  /** Checks the depth at the start of a message, and charges `cost` bytes for its object. */
  enter(depth: number, cost: number): void {
    if (depth < 0) throw tooDeep(this.limits, this.pos);
    this.charge(cost, this.pos);
  }

  finish(end: number): void {
    if (this.pos > end) throw malformed(end, "a value is cut short: the input is truncated or damaged");
  }

  tag(): number {
    const byte = this.data[this.pos];
    if (byte >= 0x80) return this.narrow("a tag");
    this.pos++;
    return byte;
  }

  /** Reads a length, and returns where that many bytes end. */
  limit(end: number): number {
    const start = this.pos;
    let size = this.data[start];
    if (size < 0x80) this.pos++;
    else size = this.narrow("a length");
    if (size > end - this.pos) {
      throw malformed(
        Math.min(start, end),
        "a length reaches past the end: the input is truncated or damaged",
      );
    }
    return this.pos + size;
  }

  private narrow(what: string): number {
    const start = this.pos;
    const value = this.uint64();
    if (this.pos - start <= 5 && value <= 0xffff_ffff) return value as number;
    throw malformed(start, `${what} has more than 32 bits`);
  }

  /** Reads a varint four bytes at a time, with no branch for each byte. */
  uint64(): Int64 {
    const { pos, view } = this;
    let word = view.getInt32(pos, true);
    let stopBits = ~word & HIGH_BITS;
    let mask = stopBits ^ ((stopBits - 1) | 0);
    const low = gather(word & mask);
    if (stopBits !== 0) {
      this.pos = pos + 4 - (Math.clz32(mask) >> 3);
      return low;
    }
    word = view.getInt32(pos + 4, true);
    stopBits = ~word & HIGH_BITS;
    mask = stopBits ^ ((stopBits - 1) | 0);
    const middle = gather(word & mask);
    this.pos = pos + 8 - (Math.clz32(mask) >> 3);
    if (stopBits !== 0 && middle < 1 << 25) return middle * FOUR_BYTES + low;
    const top = stopBits === 0 ? this.top(pos) : 0;
    return joined(((top << 24) | (middle >> 4)) >>> 0, (middle << 28) | low);
  }

  /** Returns the top eight bits of a varint of nine or ten bytes, and moves past it. */
  private top(start: number): number {
    const ninth = this.data[start + 8];
    const tenth = ninth < 0x80 ? 0 : this.data[start + 9];
    if (tenth >= 0x80) throw malformed(start, "a varint has more than 10 bytes");
    this.pos = start + (ninth < 0x80 ? 9 : 10);
    return (ninth & 0x7f) | ((tenth & 1) << 7);
  }

  int64(): Int64 {
    const value = this.uint64();
    return typeof value === "number" ? value : narrowed(BigInt.asIntN(64, value));
  }

  sint64(): Int64 {
    const value = this.uint64();
    if (typeof value === "number") return value & 1 ? -(value + 1) / 2 : value / 2;
    return narrowed((value >> 1n) ^ -(value & 1n));
  }

  int32(): number {
    const { pos } = this;
    const word = this.view.getInt32(pos, true);
    const stopBits = ~word & HIGH_BITS;
    if (stopBits === 0) return this.lowHalf();
    const mask = stopBits ^ ((stopBits - 1) | 0);
    this.pos = pos + 4 - (Math.clz32(mask) >> 3);
    return gather(word & mask);
  }

  /** Reads the low 32 bits of a varint of five bytes or more. */
  private lowHalf(): number {
    const { pos, data } = this;
    const low = gather(this.view.getInt32(pos, true)) | (data[pos + 4] << 28);
    let last = pos + 4;
    while (last < pos + 8 && data[last] >= 0x80) last++;
    if (last < pos + 8) this.pos = last + 1;
    else this.top(pos);
    return low;
  }

  uint32(): number {
    return this.int32() >>> 0;
  }

  sint32(): number {
    const value = this.int32();
    return (value >>> 1) ^ -(value & 1);
  }

  /** Charges for one more element of a list, and returns its position. */
  next(list: readonly unknown[]): number {
    const { length } = list;
    if (length >= LONGEST_LIST) throw listTooLong(this.pos);
    this.charge(length === 0 ? FIRST_COST : ELEMENT_COST, this.pos);
    return length;
  }

  /**
   * Charges for a packed run that ends at `stop`, whose numbers take `size` bytes each, or 0 if they are
   * varints. Returns the array to fill: `list`, or for a long run in an empty list a new one of the right
   * length.
   */
  reserve<Element>(list: Element[], stop: number, size: number): Element[] {
    const { pos, data } = this;
    const isLong = stop - pos >= LONG_RUN;
    let count = size === 0 ? stop - pos : ((stop - pos) / size) | 0;
    if (isLong && size === 0) for (let at = pos; at < stop; at++) count -= data[at] >> 7;
    if (list.length + count > LONGEST_LIST) throw listTooLong(pos);
    if (isLong && list.length === 0) {
      this.charge(8 * count, pos);
      return longList(count);
    }
    this.charge((list.length === 0 ? FIRST_COST : 0) + ELEMENT_COST * count, pos);
    return list;
  }

  /** Adds a packed run of plain varints, and returns the list. `read` reads any that has over four bytes. */
  varints(end: number, earlier: Int64[], read: (this: ProtobufReader) => Int64): Int64[] {
    const stop = this.limit(end);
    let { length } = earlier;
    const list = this.reserve(earlier, stop, 0);
    const { view } = this;
    let { pos } = this;
    while (pos < stop) {
      const word = view.getInt32(pos, true);
      const stopBits = ~word & HIGH_BITS;
      if (stopBits === 0) {
        this.pos = pos;
        list[length++] = read.call(this);
        pos = this.pos;
      } else {
        const mask = stopBits ^ ((stopBits - 1) | 0);
        list[length++] = gather(word & mask);
        pos = (pos + 4 - (Math.clz32(mask) >> 3)) | 0;
      }
    }
    this.pos = pos;
    this.finish(stop);
    return list;
  }

  /** Reads an integer of 8 or 16 bits, and checks its range. */
  small(least: number, most: number): number {
    const start = this.pos;
    const value = least < 0 ? this.int32() : this.uint32();
    if (value >= least && value <= most) return value;
    throw new Fault("invalidValue", `${value} is out of range: the field holds ${least} to ${most}`, start);
  }

  bool(): boolean {
    return this.uint64() !== 0;
  }

  fixed32(): number {
    return this.view.getUint32((this.pos += 4) - 4, true);
  }

  sfixed32(): number {
    return this.view.getInt32((this.pos += 4) - 4, true);
  }

  fixed64(): Int64 {
    return this.uint64At((this.pos += 8) - 8);
  }

  sfixed64(): Int64 {
    return this.int64At((this.pos += 8) - 8);
  }

  float(): number {
    return this.view.getFloat32((this.pos += 4) - 4, true);
  }

  double(): number {
    return this.view.getFloat64((this.pos += 8) - 8, true);
  }

  string(end: number): string {
    const stop = this.limit(end);
    const start = this.pos;
    this.pos = stop;
    return this.text(start, stop);
  }

  bytes(end: number): Uint8Array {
    const stop = this.limit(end);
    const start = this.pos;
    this.pos = stop;
    return this.copy(start, stop);
  }

  /** Passes over the value of the field whose tag was at `start`. */
  skip(tag: number, start: number, end: number, depth: number): void {
    if (tag >>> 3 === 0) throw malformed(start, "a field has the number 0");
    switch (tag & 7) {
      case VARINT:
        this.uint64();
        break;
      case FIXED64:
        this.pos += 8;
        break;
      case LENGTH:
        this.pos = this.limit(end);
        break;
      case START_GROUP:
        this.skipGroup(tag, end, depth - 1);
        break;
      case FIXED32:
        this.pos += 4;
        break;
      case END_GROUP:
        throw malformed(start, `group ${tag >>> 3} ends, but has not started`);
      default:
        throw malformed(start, `there is no wire type ${tag & 7}`);
    }
    this.finish(end);
  }

  private skipGroup(opening: number, end: number, depth: number): void {
    this.enter(depth, 0);
    while (this.pos < end) {
      const start = this.pos;
      const tag = this.tag();
      if (tag === opening + 1) return;
      this.skip(tag, start, end, depth);
    }
    throw this.unclosed(opening + 1);
  }

  unclosed(closing: number): Error {
    return malformed(this.pos, `group ${closing >>> 3} has no end`);
  }

  /** Refuses an unknown field in a FlatBuffer's overflow slot if its number has a slot of its own. */
  checkOverflow(tag: number, start: number): void {
    const number = tag >>> 3;
    if (number < 1024)
      throw malformed(start, `slot 1023 holds field ${number}, but is only for higher numbers`);
  }

  /**
   * The number of the MessageSet item at `start`, which has been passed over, and the position of its length.
   * The number is 0 if the item holds anything else.
   */
  item(start: number): [number: Int64, at: number] {
    const end = this.pos;
    let [number, at]: [Int64 | undefined, number] = [undefined, 0];
    this.pos = start;
    this.tag();
    let tag = this.tag();
    for (
      ;
      (tag === ITEM_NUMBER && number === undefined) || (tag === ITEM_MESSAGE && at === 0);
      tag = this.tag()
    ) {
      if (tag === ITEM_NUMBER) number = this.uint64();
      else [at, this.pos] = [this.pos, this.limit(end)];
    }
    this.pos = end;
    return [tag === ITEM_END && at !== 0 ? (number ?? 0) : 0, at];
  }

  /** Adds what has been read since `start` to the unknown fields of a message. */
  keep(message: HasUnknown, start: number): void {
    this.keepField(message, this.data.subarray(start, this.pos));
  }

  /** Keeps a number that its closed enum lacks, as an unpacked field with that tag. */
  keepNumber(message: HasUnknown, tag: number, number: number): void {
    this.keepField(message, [...varint(tag), ...(number < 0 ? negative(number) : varint(number))]);
  }

  private keepField(message: HasUnknown, field: ArrayLike<number>): void {
    if (this.limits.ignoreUnknown || isLoss(message.$unknown)) return;
    if (message.$unknown === undefined) this.charge(PROPERTY_COST + BYTES_COST, this.pos);
    append(message, field);
  }
}

/** The bytes of an integer from 0 to 2^32 - 1. */
function varint(value: number): number[] {
  return value < 0x80 ? [value] : [(value & 0x7f) | 0x80, ...varint(value >>> 7)];
}

function negative(value: number): number[] {
  return [...[0, 7, 14, 21, 28].map((shift) => ((value >> shift) & 0x7f) | 0x80), 0xff, 0xff, 0xff, 0xff, 1];
}

/** Appends a field to `$unknown`, whose buffer doubles as it grows, so that many fields take linear time. */
function append(message: HasUnknown, field: ArrayLike<number>): void {
  const earlier = message.$unknown;
  if (earlier === undefined) {
    message.$unknown = new Uint8Array(field);
    return;
  }
  const size = earlier.length + field.length;
  const fits = size <= earlier.buffer.byteLength;
  const all = new Uint8Array(fits ? earlier.buffer : new ArrayBuffer(2 * size), 0, size);
  if (!fits) all.set(earlier);
  all.set(field, earlier.length);
  message.$unknown = all;
}
