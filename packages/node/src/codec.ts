/** The interface that both binary formats offer for a type. */

import { Budget } from "./budget.js";
import { Fault, toPublicError } from "./error.js";
import { type Bytes, toBytes } from "./input.js";
import { type Bounds, bounds, type Options } from "./limits.js";
import { type Framing, GrowingBuffer, Splitter } from "./stream.js";
import { array, bytes, integer } from "./values.js";

/**
 * Reads and writes one type in one binary format. `Value` is what it reads, and `Init` what it writes, in
 * which fields may be left out. Bad input and bad values throw a `TriwireError`.
 */
export interface Codec<Value, Init = Value> {
  /** The message, in an array of its own. */
  readonly encode: (value: Init, options?: Options) => Uint8Array<ArrayBuffer>;
  /** Writes the message into `target` from `offset`, and returns its size. If it fails, bytes from `offset` on may have changed. */
  readonly encodeInto: (value: Init, target: Uint8Array, offset?: number, options?: Options) => number;
  /** The result shares no memory with `input`. */
  readonly decode: (input: Uint8Array | ArrayBufferLike, options?: Options) => Value;
  /** The messages, each after its size. Such arrays can be joined into a longer stream. */
  readonly encodeStream: (values: readonly Init[], options?: Options) => Uint8Array<ArrayBuffer>;
  readonly decodeStream: (input: Uint8Array | ArrayBufferLike, options?: Options) => Value[];
  /** The messages of a stream that arrives in chunks of any size, as from a socket or a pipe. */
  readonly readStream: (
    chunks: AsyncIterable<Uint8Array | ArrayBufferLike> | Iterable<Uint8Array | ArrayBufferLike>,
    options?: Options,
  ) => AsyncGenerator<Value, void, undefined>;
}

interface Format<Value> {
  readonly framing: Framing;
  /** Encodes a message. The next call may overwrite the bytes that it returns. */
  readonly write: (value: unknown, limits: Bounds) => Uint8Array;
  readonly writeInto: (value: unknown, limits: Bounds, target: Uint8Array, offset: number) => number;
  readonly writeRecord: (value: unknown, limits: Bounds, stream: GrowingBuffer) => void;
  readonly read: (input: Uint8Array, limits: Bounds, budget?: Budget) => Value;
}

/** Copies a message into the caller's buffer, and returns its size. */
export function copyInto(message: Uint8Array, target: Uint8Array, offset: number): number {
  const size = message.length;
  const left = target.length - offset;
  if (size > left) {
    throw new Fault(
      "sizeLimit",
      `the message has ${size} bytes, over the limit of ${left} left in the buffer`,
    );
  }
  if (size !== 0) target.set(message, offset);
  return size;
}

export function codec<Value, Init>(format: Format<Value>): Codec<Value, Init> {
  const { framing, write, writeInto, writeRecord, read } = format;

  function encode(value: Init, options?: Options): Uint8Array<ArrayBuffer> {
    try {
      return write(value, bounds(options)).slice();
    } catch (error) {
      throw toPublicError(error);
    }
  }

  function encodeInto(value: Init, target: Uint8Array, offset = 0, options?: Options): number {
    try {
      if (offset !== 0 || !(target instanceof Uint8Array) || target.length === 0)
        integer(offset, 0, bytes(target).length);
      return writeInto(value, bounds(options), target, offset);
    } catch (error) {
      throw toPublicError(error);
    }
  }

  function encodeStream(values: readonly Init[], options?: Options): Uint8Array<ArrayBuffer> {
    const [limits, stream] = [bounds(options), new GrowingBuffer()];
    let record = 0;
    try {
      for (const value of array(values)) {
        record++;
        writeRecord(value, limits, stream);
      }
      return stream.content().slice();
    } catch (error) {
      throw toPublicError(error, record || undefined);
    }
  }

  /** The content of an `Any` comes with the budget of the message around it. */
  function decode(input: Bytes, options?: Options & { budget?: Budget }): Value {
    try {
      return read(toBytes(input), bounds(options), options?.budget);
    } catch (error) {
      throw toPublicError(error);
    }
  }

  function decodeStream(input: Bytes, options?: Options): Value[] {
    const limits = bounds(options);
    // All the records are kept, so they have one budget.
    const budget = new Budget().grant(limits, (input as Bytes | undefined)?.byteLength ?? 0);
    const splitter = new Splitter(framing, (record) => read(record, limits, budget), limits);
    const values = [...splitter.push(input)];
    splitter.finish();
    return values;
  }

  async function* readStream(chunks: AsyncIterable<Bytes> | Iterable<Bytes>, options?: Options) {
    const splitter = new Splitter(framing, read, bounds(options));
    for await (const chunk of chunks) yield* splitter.push(chunk);
    splitter.finish();
  }

  return { encode, encodeInto, decode, encodeStream, decodeStream, readStream };
}
