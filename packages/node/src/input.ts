/** What the readers of both binary formats share. */

import { Blocks, decodeText, PADDING } from "./decode-text.js";
import { type Bounds, budget, tooLarge, tooMuchWork } from "./limits.js";
import { isBytes, joined, type Int64, NO_BYTES, wrongType } from "./values.js";

const SCRATCH_SIZE = 1 << 16;
/** From this size of input, text is decoded in blocks. */
const BLOCKS_FROM = 200;

const scratch = /*#__PURE__*/ new Uint8Array(SCRATCH_SIZE + PADDING);
const scratchView = /*#__PURE__*/ new DataView(scratch.buffer);

export type Bytes = Uint8Array | ArrayBuffer;

export function toBytes(input: unknown): Uint8Array {
  if (isBytes(input)) return input;
  if (input instanceof ArrayBuffer) return new Uint8Array(input);
  throw wrongType(input, "a Uint8Array or an ArrayBuffer");
}

/**
 * What a reader reads: the input itself, or a padded copy, in which a load near the end needs no test. Copying
 * a small message to the scratch array, which serves one reader at a time, is quicker than making a DataView.
 */
type Storage = "inPlace" | "copy" | "scratch";

export class Input {
  readonly data: Uint8Array;
  readonly view: DataView;
  readonly size: number;
  readonly limits: Bounds;
  /** The bytes of memory or of reading that the message may still cause. */
  budget: number;
  protected readonly inPlace: boolean;
  private readonly blocks: Blocks | undefined;

  constructor(source: Uint8Array, limits: Bounds, storage: Storage) {
    const [size, inPlace] = [source.length, storage === "inPlace"];
    if (size > limits.maxSize) throw tooLarge(limits);
    const isShared = storage === "scratch" && size <= SCRATCH_SIZE;
    const data = inPlace ? source : isShared ? scratch : new Uint8Array(size + PADDING);
    if (!inPlace && size !== 0) data.set(source);
    this.data = data;
    this.view = isShared ? scratchView : new DataView(data.buffer, data.byteOffset, data.length);
    this.size = size;
    this.limits = limits;
    this.budget = inPlace ? Infinity : budget(limits, size);
    this.inPlace = inPlace;
    this.blocks = inPlace || size < BLOCKS_FROM ? undefined : new Blocks(this.view, size);
  }

  charge(cost: number, at: number): void {
    if ((this.budget -= cost) < 0) throw tooMuchWork(this.limits, at);
  }

  text(start: number, end: number): string {
    return this.blocks?.ascii(start, end) ?? decodeText(this.data, start, end);
  }

  copy(start: number, end: number): Uint8Array {
    return start === end ? NO_BYTES : this.data.slice(start, end);
  }

  int64At(at: number): Int64 {
    return joined(this.view.getInt32(at + 4, true), this.view.getInt32(at, true));
  }

  uint64At(at: number): Int64 {
    return joined(this.view.getUint32(at + 4, true), this.view.getInt32(at, true));
  }
}
