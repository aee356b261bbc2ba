/** What a framing is, and the two that the binary formats have by custom. The others are in `framings`. */

import type { Budget } from "./budget.js";
import { malformed } from "./error.js";
import { type Bounds, tooLarge } from "./limits.js";
import type { GrowingBuffer } from "./stream.js";

/** How a stream separates its messages. They come from `triwire/framings`. */
export interface Framing {
  /** The name that the command line has for it. */
  readonly name: string;
  /**
   * Takes the record that starts with the byte at `at`, or nothing if it is not all there. The offset of an
   * error counts from `at`.
   *
   * @internal
   */
  readonly cut: (bytes: Uint8Array, at: number, source: Source) => Frame | undefined;
  /** @internal */
  readonly write: (message: Uint8Array, stream: GrowingBuffer) => void;
}

/** What stands before each message, within its frame. It comes from `triwire/framings`, and is only read. */
export interface Header {
  /** The name that the command line has for it. */
  readonly name: string;
  /**
   * Checks the header at the start of `bytes`, and returns its length.
   *
   * @internal
   */
  readonly check: (bytes: Uint8Array) => number;
}

/**
 * What a framing may know of its stream.
 *
 * @internal
 */
export interface Source {
  readonly limits: Bounds;
  /** Only a batch has one, which its records share. A batch cannot wait for a promise. */
  readonly batchBudget: Budget | undefined;
  /** Where the record starts in the stream. */
  readonly position: number;
  /** How many bytes of the record were there when it was last found incomplete. */
  readonly seen: number;
  readonly hasEnded: boolean;
}

/** @internal */
export interface Frame {
  /** The number of bytes that it takes in the stream. */
  readonly length: number;
  /** Bytes that belong to no record, such as a blank line, have none. */
  readonly message?: Uint8Array | Promise<Uint8Array>;
  /** Where the message starts in the frame, unless it had to be decoded. */
  readonly start?: number;
  /** A compressed message has the budget of its compressed size. */
  readonly budget?: Budget;
}

/**
 * The frame of a message of `size` bytes after a prefix of `start`. One that is too large is refused before
 * it arrives.
 *
 * @internal
 */
export function afterPrefix(
  bytes: Uint8Array,
  at: number,
  start: number,
  size: number,
  { limits }: Source,
): (Frame & { readonly message: Uint8Array }) | undefined {
  if (size > limits.maxSize) throw tooLarge(limits);
  const length = start + size;
  if (length > bytes.length - at) return undefined;
  return { length, message: bytes.subarray(at + start, at + length), start };
}

/** @internal */
export function littleEndian(bytes: Uint8Array, at: number): number {
  return (bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24)) >>> 0;
}

/** @internal */
export function putLittleEndian(word: number, stream: GrowingBuffer): void {
  for (let shift = 0; shift < 32; shift += 8) stream.push(word >>> shift);
}

/** Each message follows its length as a varint, which is Protobuf's custom. */
export const varint: Framing = {
  name: "varint",
  cut(bytes, at, source) {
    for (let length = 1, size = 0, scale = 1; at + length <= bytes.length; length++, scale *= 0x80) {
      const byte = bytes[at + length - 1];
      size += (byte & 0x7f) * scale;
      if (byte < 0x80) return afterPrefix(bytes, at, length, size, source);
      if (length === 5) throw malformed(0, "the size of a record has more than 5 bytes");
    }
    return undefined;
  },
  write(message, stream) {
    let size = message.length;
    for (; size >= 0x80; size >>>= 7) stream.push(size | 0x80);
    stream.push(size);
    stream.append(message);
  },
};

/** Each message follows its length as four little-endian bytes, which is the size prefix of FlatBuffers. */
export const le32: Framing = {
  name: "le32",
  cut: (bytes, at, source) =>
    bytes.length - at < 4 ? undefined : afterPrefix(bytes, at, 4, littleEndian(bytes, at), source),
  write(message, stream) {
    putLittleEndian(message.length, stream);
    stream.append(message);
  },
};
