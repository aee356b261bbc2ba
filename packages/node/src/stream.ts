/** Streams of records, each of which follows its size. */

import { malformed, toPublicError, shifted } from "./error.js";
import { toBytes } from "./input.js";
import { type Bounds, tooLarge } from "./limits.js";

/** Reads the prefix at `at`: its own length and the size that it gives, or nothing if it is not all there. */
export type Framing = (bytes: Uint8Array, at: number) => readonly [length: number, size: number] | undefined;

/** Bytes that are appended to, in a buffer that doubles. */
export class GrowingBuffer {
  length = 0;
  private buffer = new Uint8Array(0);

  append(bytes: ArrayLike<number>): void {
    const length = this.length + bytes.length;
    if (length > this.buffer.length) {
      const grown = new Uint8Array(Math.max(length, 2 * this.length, 1024));
      grown.set(this.buffer);
      this.buffer = grown;
    }
    if (length !== this.length) this.buffer.set(bytes, this.length);
    this.length = length;
  }

  content(): Uint8Array {
    return this.buffer.subarray(0, this.length);
  }
}

export class Splitter<Value> {
  /**
   * The start of a record that is not complete. Its memory follows the bytes that arrive, not the size
   * prefix.
   */
  private held = new GrowingBuffer();
  private record = 1;
  /** Where that record's prefix is in the stream. */
  private position = 0;

  constructor(
    private readonly framing: Framing,
    private readonly read: (input: Uint8Array, limits: Bounds) => Value,
    private readonly limits: Bounds,
  ) {}

  /** The records that this chunk completes. */
  *push(chunk: unknown): Generator<Value, void, undefined> {
    let origin = this.position;
    try {
      const arrived = toBytes(chunk);
      if (this.held.length !== 0) this.held.append(arrived);
      const bytes = this.held.length === 0 ? arrived : this.held.content();
      let at = 0;
      for (let prefix; (prefix = this.framing(bytes, at));) {
        const [length, size] = prefix;
        if (size > this.limits.maxSize) throw tooLarge(this.limits);
        if (size > bytes.length - at - length) break;
        origin += length;
        at += length + size;
        const value = this.read(bytes.subarray(at - size, at), this.limits);
        this.position = origin += size;
        this.record++;
        yield value;
      }
      if (at !== 0 || bytes === arrived) {
        this.held = new GrowingBuffer();
        if (at < bytes.length) this.held.append(bytes.subarray(at));
      }
    } catch (error) {
      throw toPublicError(shifted(error, origin), this.record);
    }
  }

  finish(): void {
    if (this.held.length === 0) return;
    throw toPublicError(malformed(this.position, "the stream ends inside a record"), this.record);
  }
}
