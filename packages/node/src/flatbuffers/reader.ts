/**
 * Finds tables, fields and vectors, and checks each step, so that generated code can load a value with no test.
 *
 * Tables, vectors and strings must lie on four bytes and vtables on two, as every writer puts them.
 */

import { BYTES_COST, LIST_COST, listTooLong, LONGEST_LIST } from "../budget.js";
import { decodeText } from "../decode-text.js";
import { malformed, shifted, show } from "../error.js";
import { Input, readerOfCopy } from "../input.js";
import { depthWithin, tooManyTables } from "../limits.js";
import { findMissing, type ReadFields } from "../protobuf/codec.js";
import type { WriteFields } from "../protobuf/output.js";
import { ProtobufReader } from "../protobuf/reader.js";
import type { HasUnknown } from "../unknown.js";

/**
 * The least cost of a visit to a table. At this cost, tables that are not shared never use up the budget.
 * Shared ones get four times as many visits as the official verifiers allow, which takes a fraction of a
 * second.
 */
const VISIT_COST = 128;
/** The cost of a string, without its letters. */
const STRING_COST = 24;
/** The cost of one entry in a cache. */
const NOTE_COST = 128;
/** A string or a run of slots that is shorter than this is not cached, but read again at each visit. */
const WORTH_NOTING = 32;
const SLOTS = 1 << 15;

function outside(at: number, what: string): Error {
  return malformed(at, `${what} reaches past the end of the buffer, which is truncated or damaged`);
}

function identifierText(identifier: number): string {
  return String.fromCharCode(...[0, 8, 16, 24].map((shift) => (identifier >> shift) & 0xff));
}

export class FlatBuffersReader extends Input {
  /**
   * Returns the position of the root table. The identifier may be missing, since the official builders can
   * leave it out, but other text in its place is an error.
   */
  root(identifier: number | undefined): number {
    if (this.size < 12)
      throw malformed(0, "the input is too short for a FlatBuffer, which has at least 12 bytes");
    const stored = this.view.getInt32(4, true);
    if (identifier !== undefined && stored !== identifier && /^[ -~]+$/.test(identifierText(stored))) {
      const [found, expected] = [stored, identifier].map((it) => show(identifierText(it)));
      throw malformed(4, `the file identifier is ${found}, but the schema's is ${expected}`);
    }
    return this.follow(0);
  }

  /** Returns the target of the offset at `at`. The caller checks its bounds when it reads there. */
  follow(at: number): number {
    const offset = this.view.getInt32(at, true);
    if (offset <= 0) throw malformed(at, "an offset is 0, or 2 GiB or more");
    return at + offset;
  }

  follow64(at: number): number {
    const offset = this.long(at);
    if (offset === 0) throw malformed(at, "an offset is 0");
    return at + offset;
  }

  /** An offset or a length of 64 bits, which is rounded only if it is far outside any buffer. */
  private long(at: number): number {
    return this.view.getUint32(at, true) + this.view.getUint32(at + 4, true) * 0x1_0000_0000;
  }

  /** The first word of a table, a vector or a string. */
  private header(at: number, what: string): number {
    if ((at & 3) !== 0) throw malformed(at, `an offset points at ${what} that is not aligned to 4 bytes`);
    if (at + 4 > this.size) throw outside(at, what);
    return this.view.getInt32(at, true);
  }

  /** Returns the vtable of a table whose object takes about `cost` bytes. */
  table(at: number, depth: number, cost: number): number {
    if (depth < 0) throw tooManyTables(this.limits, at);
    this.charge(cost > VISIT_COST ? cost : VISIT_COST, at);
    const vtable = at - this.header(at, "a table");
    const length = vtable >= 0 && vtable + 4 <= this.size ? this.view.getUint16(vtable, true) : 0;
    if (length < 4 || vtable + length > this.size || ((vtable | length) & 1) !== 0) {
      throw malformed(at, "the table's vtable is damaged, or lies outside a buffer that may be truncated");
    }
    return vtable;
  }

  /** Where the `size` bytes in a slot are, or 0 if it is empty. */
  field(table: number, vtable: number, slot: number, size: number): number {
    const { view } = this;
    const entry = 4 + 2 * slot;
    if (entry >= view.getUint16(vtable, true)) return 0;
    const offset = view.getUint16(vtable + entry, true);
    if (offset === 0) return 0;
    return table + offset + size <= this.size ? table + offset : this.inline(table + offset, size);
  }

  /** Records a loss if the table stores a slot from `first` up to `end`, all of which the schema lacks. */
  unknownSlots(message: HasUnknown, vtable: number, first: number, end = SLOTS): void {
    const slots = (this.view.getUint16(vtable, true) >> 1) - 2;
    if (first >= slots) return;
    const stored = this.nextStored(vtable, first, Math.min(end, slots), slots);
    if (stored < end && stored < slots) this.recordLoss(message, `FlatBuffers slot ${stored}`);
  }

  /**
   * Returns the first stored slot from `first`, or a number of at least `end` if there is none before that.
   * Tables share vtables, so the result of a long search is cached.
   */
  private nextStored(vtable: number, first: number, end: number, slots: number): number {
    const search = (end: number) => {
      let slot = first;
      while (slot < end && this.view.getUint16(vtable + 4 + 2 * slot, true) === 0) slot++;
      return slot;
    };
    if (end - first < WORTH_NOTING) return search(end);
    const [noted, key] = [this.caches.slots, vtable * SLOTS + first];
    let slot = noted.get(key);
    if (slot === undefined) {
      noted.set(key, (slot = search(slots)));
      this.charge(NOTE_COST + 2 * (slot - first), vtable);
    }
    return slot;
  }

  /** Notes the loss of a number that its closed enum lacks. */
  unknownNumber(message: HasUnknown, number: number): void {
    this.recordLoss(message, `FlatBuffers enum number ${number}`);
  }

  /** A list without the numbers that its closed enum lacks. */
  declared(message: HasUnknown, list: number[], isDeclared: (number: number) => boolean): number[] {
    const unknown = list.find((number) => !isDeclared(number));
    if (unknown === undefined) return list;
    this.unknownNumber(message, unknown);
    return list.filter(isDeclared);
  }

  /** Records the loss of a union's member, unless the tag is NONE. Returns whether it recorded one. */
  unknownTag(message: HasUnknown, tag: number | bigint): boolean {
    return tag !== 0 && this.recordLoss(message, `FlatBuffers union tag ${tag}`);
  }

  inline(at: number, size: number): number {
    if (at + size > this.size) throw outside(at, "a value");
    return at;
  }

  /**
   * Checks a vector of elements of `size` bytes, and returns its length. `lengthSize` is 8 for a `vector64`.
   */
  vector(at: number, size: number, lengthSize: number): number {
    const word = this.header(at, "a vector") >>> 0;
    const length = lengthSize === 8 && at + 8 <= this.size ? this.long(at) : word;
    if (at + lengthSize + length * size > this.size) throw outside(at, "a vector");
    return length;
  }

  /** As `vector`, and also charges for the array that will hold the elements. */
  list(at: number, size: number, lengthSize: number): number {
    const length = this.vector(at, size, lengthSize);
    if (length > LONGEST_LIST) throw listTooLong(at);
    this.charge(LIST_COST + 8 * length, at);
    return length;
  }

  /** A fixed array, in the struct at `at`. */
  array<Element>(at: number, length: number, read: (index: number) => Element): Element[] {
    this.charge(LIST_COST + 8 * length, at);
    const elements = new Array<Element>(length);
    for (let index = 0; index < length; index++) elements[index] = read(index);
    return elements;
  }

  /**
   * Checks that a vector of unions and its vector of tags match, and returns where the tags start. `tags` and
   * `values` are the positions of the two fields, and at least one of them is not 0.
   */
  unionTags(tags: number, values: number, size: number): number {
    if (values === 0) throw malformed(tags, "a vector of union types lacks its vector of values");
    if (tags === 0) throw malformed(values, "a vector of unions lacks its vector of types");
    const [types, unions] = [this.vector(this.follow(tags), size, 4), this.vector(this.follow(values), 4, 4)];
    if (types !== unions) throw malformed(values, `a vector of ${unions} unions has ${types} types`);
    return this.follow(tags) + 4;
  }

  string(at: number): string {
    const end = at + 4 + (this.header(at, "a string") >>> 0);
    if (end >= this.size) throw outside(at, "a string");
    if (this.data[end] !== 0) throw malformed(end, "a string does not end in a NUL");
    this.charge(STRING_COST, at);
    return (this.unread -= end - at) < 0 ? this.sharedString(at, end) : this.text(at + 4, end);
  }

  /**
   * Reads a string after more bytes have been read than the input has, which proves that it shares parts.
   * From then on, long strings are cached, so that the result shares them too.
   */
  private sharedString(at: number, end: number): string {
    const size = end - at;
    const { strings } = this.caches;
    let text = strings.get(at);
    // A cached string still costs a quarter of its size, because encoding the result writes every copy. That
    // admits 2 GiB in all, as the official Rust verifier does.
    this.charge(text === undefined ? 2 * size : size / 4, at);
    if (text !== undefined) return text;
    text = decodeText(this.data, this.view, at + 4, end);
    if (size < WORTH_NOTING) return text;
    this.charge(NOTE_COST, at);
    strings.set(at, text);
    return text;
  }

  bytes(at: number, lengthSize: number): Uint8Array {
    const length = this.vector(at, 1, lengthSize);
    const start = at + lengthSize;
    if (this.inPlace) return this.data.subarray(start, start + length);
    if ((this.unread -= length) < 0) this.charge(length, at);
    return this.copy(start, start + length);
  }

  /** Reads one element of `repeated bytes`. Unknown slots are recorded in `message`, if there is one. */
  wrappedBytes(at: number, depth: number, message?: HasUnknown): Uint8Array {
    const vtable = this.table(at, depth, 0);
    if (message !== undefined) this.unknownSlots(message, vtable, 1);
    const field = this.field(at, vtable, 0, 4);
    return field === 0 ? this.copy(at, at) : this.bytes(this.follow(field), 4);
  }

  /** Adds the fields with numbers above 1023 to `message`. They are Protobuf, in the vector at `at`. */
  overflow<Value>(
    at: number,
    depth: number,
    message: Value,
    read: ReadFields<Value>,
    write: WriteFields,
  ): Value {
    const fields = this.data.subarray(at + 4, at + 4 + this.vector(at, 1, 4));
    // Its strings may take two bytes a letter.
    if ((this.unread -= fields.length) < 0) this.charge(BYTES_COST + 2 * fields.length, at);
    const reader = readerOfCopy(ProtobufReader, fields, this.limits);
    if (!this.inPlace) reader.resume(this);
    try {
      read(reader, reader.size, depthWithin(this.limits, depth), message);
    } catch (error) {
      throw shifted(error, at + 4);
    }
    if (!this.inPlace) this.resume(reader);
    if (reader.isIncomplete) findMissing(message, write, this.limits);
    return message;
  }
}
