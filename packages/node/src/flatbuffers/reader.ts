/**
 * Finds tables, fields and vectors, and checks each step, so that generated code can load a value with no test.
 *
 * Tables, vectors and strings must lie on four bytes and vtables on two, as every writer puts them.
 */

import { malformed, shifted, show } from "../error.js";
import { Input, readerOfCopy } from "../input.js";
import { depthWithin, tooManyTables } from "../limits.js";
import { findMissing, type ReadFields } from "../protobuf/codec.js";
import type { WriteFields } from "../protobuf/output.js";
import { ProtobufReader } from "../protobuf/reader.js";

function outside(at: number, what: string): Error {
  return malformed(at, `${what} reaches past the end of the buffer, which is truncated or damaged`);
}

function identifierText(identifier: number): string {
  return String.fromCharCode(...[0, 8, 16, 24].map((shift) => (identifier >> shift) & 0xff));
}

export class FlatBuffersReader extends Input {
  /** A buffer may lack the identifier, as the official builders write it. Other text in its place is an error. */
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

  /** Where the offset at `at` points, which whoever reads there checks. */
  follow(at: number): number {
    const offset = this.view.getInt32(at, true);
    if (offset <= 0) throw malformed(at, "an offset is 0, or 2 GiB or more");
    return at + offset;
  }

  follow64(at: number): number {
    if (this.view.getInt32(at + 4, true) !== 0) throw malformed(at, "an offset is 0, or 2 GiB or more");
    return this.follow(at);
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
    this.charge(cost, at);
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

  inline(at: number, size: number): number {
    if (at + size > this.size) throw outside(at, "a value");
    return at;
  }

  /** Returns the length of a vector whose elements have `size` bytes. That of a `vector64` has 8 itself. */
  vector(at: number, size: number, lengthSize: number): number {
    const length = this.header(at, "a vector") >>> 0;
    const isOutside = at + lengthSize + length * size > this.size;
    if (isOutside || (lengthSize === 8 && this.view.getInt32(at + 4, true) !== 0))
      throw outside(at, "a vector");
    this.charge(4 + length * size, at);
    return length;
  }

  /** As `vector`, for one that becomes an array. */
  list(at: number, size: number, lengthSize: number): number {
    const length = this.vector(at, size, lengthSize);
    this.charge(8 * length, at);
    return length;
  }

  /** A fixed array, in the struct at `at`. */
  array<Element>(at: number, length: number, read: (index: number) => Element): Element[] {
    this.charge(16 + 8 * length, at);
    const elements = new Array<Element>(length);
    for (let index = 0; index < length; index++) elements[index] = read(index);
    return elements;
  }

  /** Where the tags of a vector of unions start. `tags` and `values` are the two fields, of which one is there. */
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
    this.charge(end - at, at);
    return this.text(at + 4, end);
  }

  bytes(at: number, lengthSize: number): Uint8Array {
    const length = this.vector(at, 1, lengthSize);
    const start = at + lengthSize;
    if (this.inPlace) return this.data.subarray(start, start + length);
    return this.copy(start, start + length);
  }

  /** One element of `repeated bytes`. */
  wrappedBytes(at: number, depth: number): Uint8Array {
    const field = this.field(at, this.table(at, depth, 8), 0, 4);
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
    const reader = readerOfCopy(ProtobufReader, fields, this.limits);
    if (!this.inPlace) reader.budget = this.budget;
    try {
      read(reader, reader.size, depthWithin(this.limits, depth), message);
    } catch (error) {
      throw shifted(error, at + 4);
    }
    if (!this.inPlace) this.budget = reader.budget;
    if (reader.isIncomplete) findMissing(message, write, this.limits);
    return message;
  }
}
