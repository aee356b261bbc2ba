import { type Codec, codec } from "../codec.js";
import type { Framing } from "../stream.js";
import { FlatBuffersReader } from "./reader.js";
import { forgetVtables } from "./tables.js";
import { putRoot, startBuffer } from "./write.js";

/** Reads the table at `at`. `depth` is the tables that may still nest below it. */
type ReadTable<Value> = (reader: FlatBuffersReader, at: number, depth: number) => Value;
type WriteTable = (p: number, message: unknown, depth: number) => number;

const framing: Framing = (bytes, at) => {
  if (bytes.length - at < 4) return undefined;
  return [4, (bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24)) >>> 0];
};

/** A file identifier is given as its four bytes, little-endian. */
export function flatBuffers<Value, Init>(
  read: ReadTable<Value>,
  write: WriteTable,
  identifier?: number,
): Codec<Value, Init> {
  return codec({
    framing,
    write(p, value, limits, isFramed) {
      startBuffer();
      forgetVtables();
      return putRoot(write(p, value, limits.maxTableDepth - 1), identifier, isFramed);
    },
    read(input, limits) {
      const reader = new FlatBuffersReader(input, limits, "scratch");
      return read(reader, reader.root(identifier), limits.maxTableDepth - 1);
    },
  });
}
