/**
 * Writes the vtable and the first word of a table, between which generated code stores the fields.
 *
 * Fields are stored from the table's end, widest first, so none needs padding and an absent one takes no
 * room. A vtable then follows from the type and from which fields are stored, and is found by that alone.
 */

import * as slab from "./slab.js";
import * as write from "./write.js";

const { room, written } = slab;
const { align, enterTable, putByteVector, putOffset, putZeros } = write;
const view = /*#__PURE__*/ slab.slabView();

/** A bit for each part that is stored, in words of 30. */
type Stored = number | readonly number[];

const WORD = 30;
/** The first vtables of a type are searched in a list of this length, and any others in a Map. */
const FEW = 8;

const current = { buffer: 0 };

export function forgetVtables(): void {
  current.buffer++;
}

/** The most vtables of one type that are cached between buffers. */
const MOST_KEPT = 64;

/** An encoded vtable, which is the last `length` bytes of `words`. */
interface Vtable {
  readonly length: number;
  readonly words: readonly number[];
}

class Layout {
  /** The serial number of the buffer that `keys`, `marks` and `further` refer to. */
  buffer = 0;
  known = 0;
  readonly keys: (number | string)[] = [];
  readonly marks: number[] = [];
  further: Map<number | string, number> | undefined = undefined;
  /** The vtables that have been encoded, which later buffers use again. */
  readonly made = new Map<number | string, Vtable>();
  /** The size of the fields if all are stored. */
  readonly size: number;

  constructor(
    readonly alignment: number,
    readonly slots: readonly number[],
    readonly sizes: readonly number[],
  ) {
    this.size = sizes.reduce((sum, size) => sum + size, 0);
  }

  /** Returns the mark of this vtable in the current buffer, or 0 if it has not been written. */
  find(key: number | string): number {
    if (this.buffer !== current.buffer) {
      this.buffer = current.buffer;
      this.known = 0;
      this.further = undefined;
    }
    for (let index = 0; index < this.known; index++) {
      if (this.keys[index] === key) return this.marks[index];
    }
    return this.further?.get(key) ?? 0;
  }

  add(key: number | string, mark: number): void {
    if (this.known === FEW) {
      (this.further ??= new Map()).set(key, mark);
    } else {
      this.keys[this.known] = key;
      this.marks[this.known++] = mark;
    }
  }
}

/** The slot and the size of each part of a table, in the order in which they are stored. */
export function layout(alignment: number, slots: readonly number[], sizes: readonly number[]): Layout {
  return new Layout(alignment, slots, sizes);
}

/** The vtable of the table that is being written. No other starts before it ends. */
const table = { vtable: 0 };

/** Writes the vtable unless the buffer has it, and makes room for the fields. */
export function startTable(p: number, type: Layout, stored: Stored): number {
  const key = typeof stored === "number" ? stored : stored.join();
  let vtable = type.find(key);
  if (vtable === 0) {
    p = putVtable(p, type.made.get(key) ?? makeVtable(type, stored, key));
    type.add(key, (vtable = written(p)));
  }
  table.vtable = vtable;
  return room(align(p, type.alignment, 0), type.size);
}

export function endTable(p: number): number {
  view.setInt32(p - 4, 0, true);
  p -= 4 + (-written(p) & 3);
  view.setInt32(p, table.vtable - written(p), true);
  return p;
}

function isStored(stored: Stored, part: number): boolean {
  const bits = typeof stored === "number" ? stored >> part : stored[(part / WORD) | 0] >> (part % WORD);
  return (bits & 1) !== 0;
}

function makeVtable({ slots, sizes, made }: Layout, stored: Stored, key: number | string): Vtable {
  let fields = 0;
  let length = 4;
  for (let part = 0; part < slots.length; part++) {
    if (!isStored(stored, part)) continue;
    fields += sizes[part];
    length = Math.max(length, 6 + 2 * slots[part]);
  }
  const words = new Array<number>((length + 2) >> 2).fill(0);
  const set = (at: number, value: number) => {
    const position = at + (length & 2);
    words[position >> 2] |= value << (8 * (position & 2));
  };
  let offset = 4 + ((fields + 3) & ~3);
  set(0, length);
  set(2, offset);
  for (let part = 0; part < slots.length; part++) {
    if (isStored(stored, part)) set(4 + 2 * slots[part], (offset -= sizes[part]));
  }
  const vtable = { length, words };
  if (made.size === MOST_KEPT) made.clear();
  made.set(key, vtable);
  return vtable;
}

const putVtable = (p: number, { length, words }: Vtable): number => {
  // A struct in a union may have left the position odd.
  p = room(putZeros(p, written(p) & 1), length);
  const start = p - 4 * words.length;
  for (let index = 0; index < words.length; index++) view.setInt32(start + 4 * index, words[index], true);
  return p - length;
};

const WRAPPER = /*#__PURE__*/ layout(4, [0], [4]);

/** One element of `repeated bytes`: a table with the bytes in slot 0. */
export function putWrappedBytes(p: number, value: unknown, depth: number): number {
  enterTable(depth);
  p = putByteVector(p, value, 4, 4);
  const mark = written(p);
  return endTable(putOffset(startTable(p, WRAPPER, 1), mark));
}
