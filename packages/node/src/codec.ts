/** The interface that both binary formats offer for a type. */

import { Budget } from "./budget.js";
import { Fault, shifted, show, toPublicError } from "./error.js";
import type { Framing, Header } from "./framing.js";
import { type Bytes, toBytes } from "./input.js";
import { type Bounds, bounds, DEFAULTS, type Options } from "./limits.js";
import { GrowingBuffer, type ReadMessage, Splitter } from "./stream.js";
import { array, bytes, integer } from "./values.js";

export interface StreamOptions extends Options {
  /** What separates the messages. The default is `varint` for Protobuf, and `le32` for FlatBuffers. */
  readonly framing?: Framing;
}

export interface ReadOptions extends Options {
  /** What stands before each message. */
  readonly header?: Header;
}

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
  readonly decode: (input: Uint8Array | ArrayBufferLike, options?: ReadOptions) => Value;
  /** The messages, each in its frame. Such arrays can be joined into a longer stream. */
  readonly encodeStream: (values: readonly Init[], options?: StreamOptions) => Uint8Array<ArrayBuffer>;
  readonly decodeStream: (
    input: Uint8Array | ArrayBufferLike,
    options?: StreamOptions & ReadOptions,
  ) => Value[];
  /** The messages of a stream that arrives in chunks of any size, as from a socket or a pipe. */
  readonly readStream: (
    chunks: AsyncIterable<Uint8Array | ArrayBufferLike> | Iterable<Uint8Array | ArrayBufferLike>,
    options?: StreamOptions & ReadOptions,
  ) => AsyncGenerator<Value, void, undefined>;
}

interface Format<Value> {
  readonly framing: Framing;
  /** Encodes a message. The next call may overwrite the bytes that it returns. */
  readonly write: (value: unknown, limits: Bounds) => Uint8Array;
  readonly writeInto: (value: unknown, limits: Bounds, target: Uint8Array, offset: number) => number;
  /**
   * As `write`, in the usual framing. Only FlatBuffers has it, since its size prefix counts towards
   * alignment.
   */
  readonly writeFramed?: (value: unknown, limits: Bounds) => Uint8Array;
  readonly read: ReadMessage<Value>;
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

/** Refuses a name, which is what the command line takes for these options. */
function imported<Value extends Framing | Header>(option: string, value: Value): Value {
  if (typeof value === "object" && "name" in value) return value;
  throw new TypeError(`${option} must come from "triwire/framings", and cannot be ${show(value)}`);
}

function afterHeader<Value>(header: Header | undefined, read: ReadMessage<Value>): ReadMessage<Value> {
  if (!header) return read;
  const { check } = imported("header", header);
  return (input, limits, budget) => {
    const start = check(input);
    try {
      return read(input.subarray(start), limits, budget);
    } catch (error) {
      throw shifted(error, start);
    }
  };
}

export function codec<Value, Init>(format: Format<Value>): Codec<Value, Init> {
  const { framing: usual, write, writeInto, writeFramed, read } = format;
  const framingOf = (options?: StreamOptions) => imported("framing", options?.framing ?? usual);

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

  function encodeStream(values: readonly Init[], options?: StreamOptions): Uint8Array<ArrayBuffer> {
    const [limits, framing, stream] = [bounds(options), framingOf(options), new GrowingBuffer()];
    const writeWhole = framing.name === usual.name ? writeFramed : undefined;
    let record = 0;
    try {
      for (const value of array(values)) {
        record++;
        if (writeWhole === undefined) framing.write(write(value, limits), stream);
        else stream.append(writeWhole(value, limits));
      }
      return stream.content().slice();
    } catch (error) {
      throw toPublicError(error, record || undefined);
    }
  }

  /** The content of an `Any` comes with the budget of the message around it. */
  function decode(input: Bytes, options?: ReadOptions & { budget?: Budget }): Value {
    try {
      if (options === undefined) return read(toBytes(input), DEFAULTS);
      return afterHeader(options.header, read)(toBytes(input), bounds(options), options.budget);
    } catch (error) {
      throw toPublicError(error);
    }
  }

  function decodeStream(input: Bytes, options?: StreamOptions & ReadOptions): Value[] {
    const limits = bounds(options);
    // All the records are kept, so they have one budget.
    const budget = new Budget().grant(limits, (input as Bytes | undefined)?.byteLength ?? 0);
    const splitter = new Splitter(framingOf(options), afterHeader(options?.header, read), limits, budget);
    const values = [...splitter.push(input)];
    values.push(...splitter.finish());
    // No framing makes a batch wait for a promise.
    return values as Value[];
  }

  async function* readStream(
    chunks: AsyncIterable<Bytes> | Iterable<Bytes>,
    options?: StreamOptions & ReadOptions,
  ) {
    const splitter = new Splitter(
      framingOf(options),
      afterHeader(options?.header, read),
      bounds(options),
      undefined,
    );
    for await (const chunk of chunks) yield* splitter.push(chunk);
    yield* splitter.finish();
  }

  return { encode, encodeInto, decode, encodeStream, decodeStream, readStream };
}
