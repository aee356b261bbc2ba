/** Reads single fields of a FlatBuffer where they lie. Each read checks what it touches, and nothing else. */

import { missing, published, within } from "../error.js";
import { toBytes } from "../input.js";
import { compare } from "../keys.js";
import { bounds, type Limits } from "../limits.js";
import type { ReadFields } from "../protobuf/codec.js";
import type { WriteFields } from "../protobuf/output.js";
import type { Fields } from "../values.js";
import { FlatBuffersReader } from "./reader.js";

/** A vector in a FlatBuffer, whose elements are read when they are asked for. */
export interface Vector<Element> extends Iterable<Element> {
  readonly length: number;
  /** As an array's: a negative index counts from the end. */
  at(index: number): Element | undefined;
}

/** A map, or a vector whose elements have a key. */
export interface KeyedVector<Element, Key> extends Vector<Element> {
  /** Searches by halves, so the vector must be sorted, as triwire and flatc write it. */
  find(key: Key): Element | undefined;
}

/** The way to a value, for an error to name, and the tables that may still nest from there. */
interface Place {
  readonly parent: Place | undefined;
  readonly field: string;
  readonly index: number;
  readonly depth: number;
}

type Read<Value> = (reader: FlatBuffersReader, at: number, place: Place) => Value;

interface Opened {
  readonly reader: FlatBuffersReader;
  readonly start: number;
  readonly vtable: number;
  readonly place: Place;
}

const OPENED = /*#__PURE__*/ Symbol();

/** Generated classes add a getter for each field, which may have any name. */
export class Table {
  declare readonly [OPENED]: Opened;

  constructor(reader: FlatBuffersReader, start: number, place: Place) {
    this[OPENED] = { reader, start, vtable: reader.table(start, place.depth, 0), place };
  }
}

function failure(error: unknown, place: Place | undefined): unknown {
  for (; place !== undefined; place = place.parent) within(error, place.field, place.index);
  return published(error);
}

function below(parent: Place, field: string): Place {
  return { parent, field, index: -1, depth: parent.depth - 1 };
}

export function openTable<Root>(
  type: new (reader: FlatBuffersReader, at: number, place: Place) => Root,
  identifier: number | undefined,
  input: unknown,
  options: Limits | undefined,
): Root {
  try {
    const limits = bounds(options);
    const bytes = toBytes(input);
    const reader = new FlatBuffersReader(bytes, true).load(bytes, limits);
    const place = { parent: undefined, field: "", index: -1, depth: limits.maxTableDepth - 1 };
    return new type(reader, reader.root(identifier), place);
  } catch (error) {
    throw published(error);
  }
}

/** The value of the `size` bytes in a slot, if it has any. */
export function get<Value>(
  table: Table,
  field: string,
  slot: number,
  size: number,
  read: Read<Value>,
  isRequired = false,
): Value | undefined {
  const { reader, start, vtable, place } = table[OPENED];
  try {
    const at = reader.field(start, vtable, slot, size);
    if (at === 0 && isRequired) throw missing(start);
    return at === 0 ? undefined : read(reader, at, below(place, field));
  } catch (error) {
    throw failure(error, below(place, field));
  }
}

/** A union or a vector of them. `read` is also given where the `size` bytes of the slot before are, or 0. */
export function getTagged<Value>(
  table: Table,
  field: string,
  slot: number,
  size: number,
  read: (reader: FlatBuffersReader, at: number, place: Place, tag: number) => Value | undefined,
  isRequired = false,
): Value | undefined {
  const { start, vtable } = table[OPENED];
  const readTagged: Read<Value | undefined> = (reader, at, place) => {
    const value = read(reader, at, place, reader.field(start, vtable, slot - 1, size));
    if (value === undefined && isRequired) throw missing(start);
    return value;
  };
  return get(table, field, slot, 4, readTagged, isRequired);
}

/** A message with the fields whose numbers are above 1023, which cannot be read in place. */
export function getOverflow(
  table: Table,
  message: Fields,
  read: ReadFields<Fields>,
  write: WriteFields,
): Fields {
  const { depth } = table[OPENED].place;
  get(table, "", 1023, 4, (reader, at) => reader.overflow(reader.follow(at), depth, message, read, write));
  return message;
}

class Elements<Element> implements Vector<Element> {
  readonly length: number;
  private readonly start: number;

  constructor(
    private readonly reader: FlatBuffersReader,
    at: number,
    private readonly size: number,
    lengthSize: number,
    private readonly place: Place,
    private readonly read: Read<Element>,
  ) {
    this.length = reader.vector(at, size, lengthSize);
    this.start = at + lengthSize;
  }

  at(index: number): Element | undefined {
    const whole = Math.trunc(index) || 0;
    const position = whole < 0 ? whole + this.length : whole;
    return position >= 0 && position < this.length ? this.element(position) : undefined;
  }

  *[Symbol.iterator](): Iterator<Element> {
    for (let index = 0; index < this.length; index++) yield this.element(index);
  }

  private element(index: number): Element {
    const { parent, field, depth } = this.place;
    const place = { parent, field, index, depth };
    try {
      return this.read(this.reader, this.start + index * this.size, place);
    } catch (error) {
      throw failure(error, place);
    }
  }
}

export function vector<Element>(...parts: ConstructorParameters<typeof Elements<Element>>): Vector<Element> {
  return new Elements(...parts);
}

export function keyedVector<Element>(
  elements: Vector<Element>,
  keyOf: (element: Element) => unknown,
): KeyedVector<Element, unknown> {
  function find(key: unknown): Element | undefined {
    const keyAt = (index: number) => keyOf(elements.at(index) as Element);
    let [low, high] = [0, elements.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (compare(keyAt(middle), key) <= 0) low = middle + 1;
      else high = middle;
    }
    // The last of equal keys counts.
    return low > 0 && compare(keyAt(low - 1), key) === 0 ? elements.at(low - 1) : undefined;
  }
  return Object.assign(elements, { find });
}
