/** What the readers of both binary formats share. */

import { Budget, BYTES_COST, ENTRY_COST } from "./budget.js";
import { Blocks, decodeText, PADDING } from "./decode-text.js";
import { checkEntries, type Entry, MOST_ENTRIES, setKey } from "./keys.js";
import { type Bounds, LARGEST, tooLarge } from "./limits.js";
import { isLoss, type HasUnknown, lossMarker } from "./unknown.js";
import {
  bytes,
  detached,
  type Fields,
  type Int64,
  isArrayBuffer,
  isBytes,
  joined,
  wrongType,
} from "./values.js";

export const SHARED_SIZE = 1 << 16;
/** From this size of input, text is decoded in blocks. */
const BLOCKS_FROM = 128;
/** The cost of adding a property to an object that was made without it. */
export const PROPERTY_COST = 40;
/** The cost of a bigint, or of a number that V8 must box. */
const BOX_COST = 24;

export type Bytes = Uint8Array | ArrayBufferLike;

export function toBytes(input: unknown): Uint8Array {
  if (isBytes(input)) return input.length === 0 ? bytes(input) : input;
  if (!isArrayBuffer(input)) throw wrongType(input, "a Uint8Array or an ArrayBuffer");
  try {
    return new Uint8Array(input);
  } catch {
    throw detached();
  }
}

/** Caches and counts that only unusual input needs, so they are made on first use. */
interface Caches {
  /** The `$unknown` for each kind of loss, which messages share. */
  readonly losses: Map<string, Uint8Array>;
  /** The number of entries in each map. Counting starts once all maps together exceed the limit for one. */
  readonly sizes: WeakMap<Fields, number>;
  /** The strings of a FlatBuffer that shares some, by their positions. */
  readonly strings: Map<number, string>;
  /** The next stored slot after a long run of empty ones, by the position of the first. */
  readonly slots: Map<number, number>;
}

export class Input extends Budget {
  readonly view: DataView;
  size = 0;
  /** The input's size, less the strings and vectors that were read. Below 0, the input shares some. */
  protected unread = 0;
  private entries = 0;
  private blocks: Blocks | undefined = undefined;
  private lazyCaches: Caches | undefined = undefined;

  /** `data` is the input itself, or a padded buffer to copy it into, in which a load needs no bounds test. */
  constructor(
    readonly data: Uint8Array,
    readonly inPlace: boolean,
  ) {
    super();
    this.view = new DataView(data.buffer, data.byteOffset, data.length);
  }

  load(source: Uint8Array, limits: Bounds): this {
    const size = source.length;
    const isCopied = source !== this.data;
    // Only a FlatBuffer is not copied. It may lie at the start of a larger array, or have 64-bit offsets.
    if (size > limits.maxSize && (isCopied || limits.maxSize !== LARGEST)) throw tooLarge(limits);
    this.size = this.unread = size;
    this.grant(limits, size);
    if (this.inPlace) this.left = this.unread = Infinity;
    if (!isCopied) return this;
    if (size !== 0) this.data.set(source);
    // The padding is zeroed, because a truncated number is read before it is refused, and an error may show
    // it.
    for (let at = size; at < size + 16; at += 4) this.view.setInt32(at, 0, true);
    this.entries = 0;
    this.lazyCaches = undefined;
    this.blocks = size < BLOCKS_FROM ? undefined : new Blocks(this.data, this.view, size);
    return this;
  }

  protected get caches(): Caches {
    return (this.lazyCaches ??= {
      losses: new Map(),
      sizes: new WeakMap(),
      strings: new Map(),
      slots: new Map(),
    });
  }

  /**
   * Records in `$unknown` that the message had data which cannot be kept, and returns true. With
   * `ignoreUnknown` it does nothing, and returns false.
   */
  recordLoss(message: HasUnknown, what: string): boolean {
    if (this.limits.ignoreUnknown) return false;
    if (isLoss(message.$unknown)) return true;
    const { losses } = this.caches;
    let loss = losses.get(what);
    this.charge(loss === undefined ? 2 * BYTES_COST : PROPERTY_COST);
    if (loss === undefined) losses.set(what, (loss = lossMarker(what)));
    message.$unknown = loss;
    return true;
  }

  text(start: number, end: number): string {
    return this.blocks === undefined
      ? decodeText(this.data, this.view, start, end)
      : this.blocks.text(start, end);
  }

  copy(start: number, end: number): Uint8Array {
    this.charge(BYTES_COST, start);
    return this.data.slice(start, end);
  }

  /** Adds an entry to a map of `message`. */
  setEntry(message: HasUnknown, map: Fields, entry: Entry): void {
    if (entry.$unknown !== undefined) this.recordLoss(message, "an unknown field in the entry of a map");
    this.charge(ENTRY_COST);
    if (++this.entries > MOST_ENTRIES) {
      const { sizes } = this.caches;
      const size = (sizes.get(map) ?? Object.keys(map).length) + 1;
      checkEntries(size);
      sizes.set(map, size);
    }
    setKey(map, entry.key, entry.value);
  }

  int64At(at: number): Int64 {
    return this.wide(this.view.getInt32(at + 4, true), at);
  }

  uint64At(at: number): Int64 {
    return this.wide(this.view.getUint32(at + 4, true), at);
  }

  private wide(high: number, at: number): Int64 {
    if (high !== 0) this.charge(BOX_COST, at);
    return joined(high, this.view.getInt32(at, true));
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
