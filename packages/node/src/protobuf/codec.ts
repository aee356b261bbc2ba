import { type Codec, codec } from "../codec.js";
import { malformed } from "../error.js";
import type { Bounds } from "../limits.js";
import { acquire, checkSize, release, written } from "../output.js";
import type { Framing } from "../stream.js";
import { ProtobufReader } from "./reader.js";
import { putUint32 } from "./write.js";

/** Reads fields up to `end`. `depth` is the levels that are left below the message. */
export type ReadFields<Value> = (reader: ProtobufReader, end: number, depth: number, into?: Value) => Value;
export type WriteFields = (p: number, message: unknown, depth: number) => number;

const framing: Framing = (bytes, at) => {
  for (let length = 1, size = 0; at < bytes.length; length++, at++) {
    size += (bytes[at] & 0x7f) * 2 ** (7 * (length - 1));
    if (bytes[at] < 0x80) return [length, size];
    if (length === 5) throw malformed(0, "the size of a record has more than 5 bytes");
  }
  return undefined;
};

export function protobuf<Value, Init>(read: ReadFields<Value>, write: WriteFields): Codec<Value, Init> {
  return codec({
    framing,
    write(p, value, limits, isFramed) {
      p = write(p, value, limits.maxDepth);
      checkSize(written(p));
      return isFramed ? putUint32(p, written(p)) : p;
    },
    read(input, limits) {
      const reader = new ProtobufReader(input, limits, "scratch");
      const value = read(reader, reader.size, limits.maxDepth);
      if (reader.isIncomplete) findMissing(value, write, limits);
      return value;
    },
  });
}

/** A later part of the input may have completed a message or replaced it. The writer knows what is required. */
export function findMissing(value: unknown, write: WriteFields, limits: Bounds): void {
  const p = acquire({ ...limits, maxSize: Infinity });
  try {
    write(p, value, limits.maxDepth);
  } finally {
    release();
  }
}
