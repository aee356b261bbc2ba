/** Streams of records, in any framing. */

import type { Budget } from "./budget.js";
import { malformed, shifted, toPublicError, unplaced } from "./error.js";
import type { Frame, Framing } from "./framing.js";
import { toBytes } from "./input.js";
import type { Bounds } from "./limits.js";

export type ReadMessage<Value> = (input: Uint8Array, limits: Bounds, budget?: Budget) => Value;

/** Bytes that are appended to, in a buffer that doubles. */
export class GrowingBuffer {
  length = 0;
  private buffer = new Uint8Array(0);

  append(bytes: Uint8Array): void {
    const length = this.length + bytes.length;
    if (length > this.buffer.length) this.grow(length);
    if (length !== this.length) this.buffer.set(bytes, this.length);
    this.length = length;
  }

  /** Appends the lowest eight bits. */
  push(byte: number): void {
    if (this.length === this.buffer.length) this.grow(0);
    this.buffer[this.length++] = byte;
  }

  content(): Uint8Array {
    return this.buffer.subarray(0, this.length);
  }

  private grow(least: number): void {
    const grown = new Uint8Array(Math.max(least, 2 * this.length, 1024));
    grown.set(this.buffer);
    this.buffer = grown;
  }
}

/** @internal */
export class Splitter<Value> {
  position = 0;
  seen = 0;
  hasEnded = false;
  /**
   * The start of a record that is not complete. Its memory follows the bytes that arrive, not the size
   * prefix.
   */
  private held = new GrowingBuffer();
  private record = 1;

  constructor(
    private readonly framing: Framing,
    private readonly read: ReadMessage<Value>,
    readonly limits: Bounds,
    readonly batchBudget: Budget | undefined,
  ) {}

  /** The records that this chunk completes. A promise must be settled before the next record is asked for. */
  *push(chunk: unknown): Generator<Value | Promise<Value>, void, undefined> {
    try {
      const arrived = toBytes(chunk);
      this.seen = this.held.length;
      if (this.seen !== 0) this.held.append(arrived);
      const bytes = this.seen === 0 ? arrived : this.held.content();
      let at = 0;
      for (let frame; at < bytes.length && (frame = this.framing.cut(bytes, at, this));) {
        const { length, message } = frame;
        if (message !== undefined) {
          yield "then" in message ? this.openLater(message, frame) : this.open(message, frame);
          this.record++;
        }
        at += length;
        this.position += length;
        this.seen = 0;
      }
      if (at !== 0 || bytes === arrived) {
        this.held = new GrowingBuffer();
        if (at < bytes.length) this.held.append(bytes.subarray(at));
      }
    } catch (error) {
      throw this.located(error);
    }
  }

  /** The record that the end completes, which is a last line without a line feed. */
  *finish(): Generator<Value | Promise<Value>, void, undefined> {
    if (this.held.length === 0) return;
    this.hasEnded = true;
    yield* this.push(new Uint8Array(0));
    if (this.held.length !== 0) throw this.located(malformed(0, "the stream ends inside a record"));
  }

  private open(message: Uint8Array, { start, budget }: Frame): Value {
    try {
      return this.read(message, this.limits, budget ?? this.batchBudget);
    } catch (error) {
      throw start === undefined ? unplaced(error) : shifted(error, start);
    }
  }

  private async openLater(message: Promise<Uint8Array>, frame: Frame): Promise<Value> {
    try {
      return this.open(await message, frame);
    } catch (error) {
      throw this.located(error);
    }
  }

  private located(error: unknown): unknown {
    return toPublicError(shifted(error, this.position), this.record);
  }
}
