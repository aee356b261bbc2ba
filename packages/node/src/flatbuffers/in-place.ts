/** Reads single fields of a FlatBuffer where they lie. Each read checks what it touches, and nothing else. */

import { missing, toPublicError, within } from "../error.js";
import { toBytes } from "../input.js";
import { compare, setKey } from "../keys.js";
import { bounds, type Limits } from "../limits.js";
import { gettersOf } from "../properties.js";
import type { ReadFields } from "../protobuf/codec.js";
import type { WriteFields } from "../protobuf/output.js";
import { detached, type Fields } from "../values.js";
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

/** The path to a value, which errors name, and how many more tables may nest below it. */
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

const INSPECT = /*#__PURE__*/ Symbol.for("nodejs.util.inspect.custom");
/**
 * A property that no field can be called. It holds a function, so that `structuredClone` fails and quotes the
 * function's text, where it would otherwise return `{}`.
 */
const IN_PLACE = "[in place]";
const cannotBeCloned = () => "What is read in place cannot be cloned: use decode, or send the bytes";

function valuesOf(table: InPlaceTable): Fields {
  const values = {};
  for (const name of gettersOf(Object.getPrototypeOf(table) as object)) {
    const value = (table as unknown as Fields)[name];
    if (value !== undefined) setKey(values, name, value);
  }
  return values;
}

/** The base of generated table classes. They add a getter for each field, which may have any name. */
export class InPlaceTable {
  readonly #opened: Opened;
  declare readonly [IN_PLACE]: unknown;

  constructor(reader: FlatBuffersReader, start: number, place: Place) {
    this.#opened = { reader, start, vtable: reader.table(start, place.depth, 0), place };
    this[IN_PLACE] = cannotBeCloned;
  }

  static opened(table: InPlaceTable): Opened {
    return table.#opened;
  }

  toJSON(): Fields {
    return valuesOf(this);
  }

  [INSPECT](): Fields {
    return valuesOf(this);
  }

  /** This tag makes writers refuse a table. Copying its known fields would silently drop newer ones. */
  get [Symbol.toStringTag](): string {
    return "Table";
  }
}

function failure(error: unknown, reader: FlatBuffersReader, place: Place | undefined): unknown {
  if (reader.data.length < reader.size) error = detached();
  for (; place !== undefined; place = place.parent) within(error, place.field, place.index);
  return toPublicError(error);
}

function below(parent: Place, field: string): Place {
  return { parent, field, index: -1, depth: parent.depth - 1 };
}

export function openRoot<Root>(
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
    throw toPublicError(error);
  }
}

/** Reads the field of `size` bytes in a slot, or returns `undefined` if it is not stored. */
export function get<Value>(
  table: InPlaceTable,
  field: string,
  slot: number,
  size: number,
  read: Read<Value>,
  isRequired = false,
): Value | undefined {
  const { reader, start, vtable, place } = InPlaceTable.opened(table);
  try {
    const at = reader.field(start, vtable, slot, size);
    if (at === 0 && isRequired) throw missing(start);
    return at === 0 ? undefined : read(reader, at, below(place, field));
  } catch (error) {
    throw failure(error, reader, below(place, field));
  }
}

/**
 * Reads a union or a vector of unions. `read` also gets the position of the tag, which takes `size` bytes in
 * the slot before, or 0 if there is none.
 */
export function getTagged<Value>(
  table: InPlaceTable,
  field: string,
  slot: number,
  size: number,
  read: (reader: FlatBuffersReader, at: number, place: Place, tag: number) => Value | undefined,
  isRequired = false,
): Value | undefined {
  const { start, vtable } = InPlaceTable.opened(table);
  const readTagged: Read<Value | undefined> = (reader, at, place) => {
    const tag = reader.field(start, vtable, slot - 1, size);
    const value = read(reader, at, place, tag);
    if (value !== undefined || !isRequired) return value;
    if (tag === 0 || reader.data.subarray(tag, tag + size).every((byte) => byte === 0)) throw missing(start);
    // The member is one that the schema lacks.
    return {} as Value;
  };
  return get(table, field, slot, 4, readTagged, isRequired);
}

/** Decodes the fields with numbers above 1023 into `message`, since they cannot be read in place. */
export function getOverflow(
  table: InPlaceTable,
  message: Fields,
  read: ReadFields<Fields>,
  write: WriteFields,
): Fields {
  const { depth } = InPlaceTable.opened(table).place;
  get(table, "", 1023, 4, (reader, at) => reader.overflow(reader.follow(at), depth, message, read, write));
  return message;
}

class Elements<Element> implements Vector<Element> {
  readonly length: number;
  readonly #reader: FlatBuffersReader;
  readonly #start: number;
  readonly #size: number;
  readonly #place: Place;
  readonly #read: Read<Element>;
  declare readonly [IN_PLACE]: unknown;

  constructor(
    reader: FlatBuffersReader,
    at: number,
    size: number,
    lengthSize: number,
    place: Place,
    read: Read<Element>,
  ) {
    this.length = reader.vector(at, size, lengthSize);
    this.#reader = reader;
    this.#start = at + lengthSize;
    this.#size = size;
    this.#place = place;
    this.#read = read;
    this[IN_PLACE] = cannotBeCloned;
  }

  toJSON(): Element[] {
    return [...this];
  }

  /** Builds only the elements that Node's `inspect` shows, in an array of the full length. */
  [INSPECT](_: number, { maxArrayLength }: { maxArrayLength?: number | null }): Element[] {
    const shown = Array.from({ length: Math.min(this.length, maxArrayLength ?? Infinity) }, (_, index) =>
      this.#element(index),
    );
    shown.length = this.length;
    return shown;
  }

  at(index: number): Element | undefined {
    const whole = Math.trunc(index) || 0;
    const position = whole < 0 ? whole + this.length : whole;
    return position >= 0 && position < this.length ? this.#element(position) : undefined;
  }

  *[Symbol.iterator](): Iterator<Element> {
    for (let index = 0; index < this.length; index++) yield this.#element(index);
  }

  #element(index: number): Element {
    const { parent, field, depth } = this.#place;
    const place = { parent, field, index, depth };
    try {
      return this.#read(this.#reader, this.#start + index * this.#size, place);
    } catch (error) {
      throw failure(error, this.#reader, place);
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
