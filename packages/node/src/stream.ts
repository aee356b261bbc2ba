/** Cuts a stream into its records, each of which follows its size. */

import { malformed, published, shifted } from "./error.js";
import { toBytes } from "./input.js";
import { type Bounds, tooLarge } from "./limits.js";
import { NO_BYTES } from "./values.js";

/** Reads the prefix at `at`: its own length and the size that it gives, or nothing if it is not all there. */
export type Framing = (bytes: Uint8Array, at: number) => readonly [length: number, size: number] | undefined;

export class Splitter<Value> {
  /** The start of a record that has not arrived whole, in the first `held` bytes. */
  private buffer = NO_BYTES;
  private held = 0;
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
      const bytes = this.held === 0 ? arrived : this.hold(arrived);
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
        [this.buffer, this.held] = [NO_BYTES, 0];
        this.hold(bytes.subarray(at));
      }
    } catch (error) {
      throw published(shifted(error, origin), this.record);
    }
  }

  finish(): void {
    if (this.held === 0) return;
    throw published(malformed(this.position, "the stream ends inside a record"), this.record);
  }

  /** The buffer grows with what arrives, and not with what a prefix announces. */
  private hold(bytes: Uint8Array): Uint8Array {
    const size = this.held + bytes.length;
    if (size > this.buffer.length) {
      const grown = new Uint8Array(Math.max(size, 2 * this.held));
      grown.set(this.buffer.subarray(0, this.held));
      this.buffer = grown;
    }
    if (bytes.length !== 0) this.buffer.set(bytes, this.held);
    this.held = size;
    return this.buffer.subarray(0, size);
  }
}
