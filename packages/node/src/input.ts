/** What the readers of both binary formats share. */

import { Blocks, decodeText, PADDING } from "./decode-text.js";
import { invalid } from "./error.js";
import { checkEntries, type Entry, setKey } from "./keys.js";
import { type Bounds, budget, DEFAULTS, tooLarge, tooMuchWork } from "./limits.js";
import { type Fields, isArrayBuffer, isBytes, joined, type Int64, wrongType } from "./values.js";

export const SHARED_SIZE = 1 << 16;
/** From this size of input, text is decoded in blocks. */
const BLOCKS_FROM = 128;
/** What a Uint8Array takes beside its content, as in the generator's `objects.rs`. */
const ARRAY_COST = 96;

export type Bytes = Uint8Array | ArrayBuffer;

export function toBytes(input: unknown): Uint8Array {
  if (isBytes(input) && input.length !== 0) return input;
  if (!isBytes(input) && !isArrayBuffer(input)) throw wrongType(input, "a Uint8Array or an ArrayBuffer");
  try {
    // One that has been transferred looks empty, and would pass for a message with nothing set.
    return new Uint8Array(input);
  } catch {
    throw invalid("the input has been transferred, and holds nothing any more");
  }
}

/** What the records of a batch may still cost together, since all of them are kept. */
export interface Allowance {
  budget: number;
}

export class Input {
  readonly view: DataView;
  size = 0;
  limits = DEFAULTS;
  /** The bytes of memory or of reading that the message may still cause. */
  budget = 0;
  private entries = 0;
  private blocks: Blocks | undefined = undefined;

  /** Unless `inPlace`, the data is a padded copy of the input, so that a load near the end needs no test. */
  constructor(
    readonly data: Uint8Array,
    readonly inPlace: boolean,
  ) {
    this.view = new DataView(data.buffer, data.byteOffset, data.length);
  }

  load(source: Uint8Array, limits: Bounds): this {
    const size = source.length;
    if (size > limits.maxSize) throw tooLarge(limits);
    this.size = size;
    if (this.limits !== limits) this.limits = limits;
    this.budget = this.inPlace ? Infinity : budget(limits, size);
    if (this.inPlace) return this;
    if (size !== 0) this.data.set(source);
    // A number that is cut short is read before that is noticed, and an error may show it.
    for (let at = size; at < size + 16; at += 4) this.view.setInt32(at, 0, true);
    this.entries = 0;
    this.blocks = size < BLOCKS_FROM ? undefined : new Blocks(this.data, this.view, size);
    return this;
  }

  /** Takes what has been spent on the message from the allowance. */
  settle(allowance: Allowance): void {
    allowance.budget -= budget(this.limits, this.size) - this.budget;
    if (allowance.budget < 0) throw tooMuchWork(this.limits);
  }

  charge(cost: number, at: number): void {
    if ((this.budget -= cost) < 0) throw tooMuchWork(this.limits, at);
  }

  text(start: number, end: number): string {
    return this.blocks === undefined
      ? decodeText(this.data, this.view, start, end)
      : this.blocks.text(start, end);
  }

  copy(start: number, end: number): Uint8Array {
    this.charge(ARRAY_COST, start);
    return this.data.slice(start, end);
  }

  setEntry(map: Fields, { key, value }: Entry): void {
    checkEntries(++this.entries);
    setKey(map, key, value);
  }

  int64At(at: number): Int64 {
    return joined(this.view.getInt32(at + 4, true), this.view.getInt32(at, true));
  }

  uint64At(at: number): Int64 {
    return joined(this.view.getUint32(at + 4, true), this.view.getInt32(at, true));
  }
}

type ReaderClass<Reader> = new (data: Uint8Array, inPlace: boolean) => Reader;

export function readerOfCopy<Reader extends Input>(
  type: ReaderClass<Reader>,
  source: Uint8Array,
  limits: Bounds,
): Reader {
  if (source.length > limits.maxSize) throw tooLarge(limits);
  return new type(new Uint8Array(source.length + PADDING), false).load(source, limits);
}

/**
 * The reader for any input of up to {@link SHARED_SIZE}, one at a time. Copying such a message is quicker than
 * making a DataView of it.
 */
export function sharedReader<Reader>(type: ReaderClass<Reader>): Reader {
  return new type(new Uint8Array(SHARED_SIZE + PADDING), false);
}
