/** The interface that both binary formats offer for a type. */

import { published } from "./error.js";
import { type Bytes, toBytes } from "./input.js";
import { type Bounds, bounds, type Limits } from "./limits.js";
import { acquire, copyInto, release, startMessage, toArray } from "./output.js";
import { type Framing, Splitter } from "./stream.js";
import { array, bytes, integer } from "./values.js";

/**
 * Reads and writes one type in one binary format. `Value` is what it reads, and `Init` what it writes, in
 * which fields may be left out. Bad input and bad values throw a `TriwireError`.
 */
export interface Codec<Value, Init = Value> {
  /** The message, in an array of its own. */
  readonly encode: (value: Init, limits?: Limits) => Uint8Array<ArrayBuffer>;
  /** Writes the message into `target` from `offset`, and returns its size. If that fails, nothing is written. */
  readonly encodeInto: (value: Init, target: Uint8Array, offset?: number, limits?: Limits) => number;
  /** The result shares no memory with `input`. */
  readonly decode: (input: Uint8Array | ArrayBuffer, limits?: Limits) => Value;
  /** The messages, each after its size. Such arrays can be joined into a longer stream. */
  readonly encodeStream: (values: readonly Init[], limits?: Limits) => Uint8Array<ArrayBuffer>;
  readonly decodeStream: (input: Uint8Array | ArrayBuffer, limits?: Limits) => Value[];
  /** The messages of a stream that arrives in chunks of any size, as from a socket or a pipe. */
  readonly readStream: (
    chunks: AsyncIterable<Uint8Array | ArrayBuffer> | Iterable<Uint8Array | ArrayBuffer>,
    limits?: Limits,
  ) => AsyncGenerator<Value, void, undefined>;
}

export interface Format<Value> {
  readonly framing: Framing;
  /** If `isFramed`, it writes the size before the message. */
  readonly write: (p: number, value: unknown, limits: Bounds, isFramed: boolean) => number;
  readonly read: (input: Uint8Array, limits: Bounds) => Value;
}

export function codec<Value, Init>({ framing, write, read }: Format<Value>): Codec<Value, Init> {
  /** The caller's getters run in here, so whatever they throw, the output must be released. */
  function encodeInto(value: Init, target: Uint8Array, offset = 0, options?: Limits): number {
    const limits = bounds(options);
    const p = start(limits);
    try {
      integer(offset, 0, bytes(target).length);
      return copyInto(write(p, value, limits, false), target, offset);
    } catch (error) {
      throw published(error);
    } finally {
      release();
    }
  }

  function encode(value: Init, options?: Limits): Uint8Array<ArrayBuffer> {
    const limits = bounds(options);
    const p = start(limits);
    try {
      return toArray(write(p, value, limits, false));
    } catch (error) {
      throw published(error);
    } finally {
      release();
    }
  }

  function encodeStream(values: readonly Init[], options?: Limits): Uint8Array<ArrayBuffer> {
    const limits = bounds(options);
    let p = start(limits);
    let record: number | undefined;
    try {
      for (record = array(values).length; record > 0; record--) {
        startMessage(p);
        p = write(p, values[record - 1], limits, true);
      }
      return toArray(p);
    } catch (error) {
      throw published(error, record);
    } finally {
      release();
    }
  }

  function decode(input: Bytes, options?: Limits): Value {
    try {
      return read(toBytes(input), bounds(options));
    } catch (error) {
      throw published(error);
    }
  }

  function decodeStream(input: Bytes, options?: Limits): Value[] {
    const splitter = new Splitter(framing, read, bounds(options));
    const values = [...splitter.push(input)];
    splitter.finish();
    return values;
  }

  async function* readStream(chunks: AsyncIterable<Bytes> | Iterable<Bytes>, options?: Limits) {
    const splitter = new Splitter(framing, read, bounds(options));
    for await (const chunk of chunks) yield* splitter.push(chunk);
    splitter.finish();
  }

  return { encode, encodeInto, decode, encodeStream, decodeStream, readStream };
}

function start(limits: Bounds): number {
  try {
    return acquire(limits);
  } catch (error) {
    throw published(error);
  }
}
