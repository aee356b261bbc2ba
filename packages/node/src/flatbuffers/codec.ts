import { type Codec, codec, copyInto } from "../codec.js";
import { le32 } from "../framing.js";
import { readerOfCopy, SHARED_SIZE, sharedReader } from "../input.js";
import type { Bounds } from "../limits.js";
import { FlatBuffersReader } from "./reader.js";
import { acquire, content, release } from "./slab.js";
import { forgetVtables } from "./tables.js";
import { putRoot, startBuffer } from "./write.js";

/** Reads the table at `at`. `depth` is the tables that may still nest below it. */
type ReadTable<Value> = (reader: FlatBuffersReader, at: number, depth: number) => Value;
type WriteTable = (p: number, message: unknown, depth: number) => number;

const shared = /*#__PURE__*/ sharedReader(FlatBuffersReader);

/** Larger input is read where it lies, since the FlatBuffer may be a small part of it. */
const LARGEST_COPY = 1 << 26;

function readerOf(input: Uint8Array, limits: Bounds): FlatBuffersReader {
  if (input.length <= SHARED_SIZE) return shared.load(input, limits);
  if (input.length <= LARGEST_COPY) return readerOfCopy(FlatBuffersReader, input, limits);
  // The `slice` of a Buffer would not copy.
  const data = new Uint8Array(input.buffer, input.byteOffset, input.length);
  return new FlatBuffersReader(data, false).load(data, limits);
}

/** A file identifier is given as its four bytes, little-endian. */
export function flatBuffersCodec<Value, Init>(
  read: ReadTable<Value>,
  write: WriteTable,
  identifier?: number,
): Codec<Value, Init> {
  function writeBuffer(value: unknown, limits: Bounds, isFramed = false): Uint8Array {
    const p = acquire(limits);
    try {
      startBuffer();
      forgetVtables();
      return content(putRoot(write(p, value, limits.maxTableDepth - 1), identifier, isFramed));
    } finally {
      release();
    }
  }

  return codec({
    framing: le32,
    write: writeBuffer,
    writeInto: (value, limits, target, offset) => copyInto(writeBuffer(value, limits), target, offset),
    writeFramed: (value, limits) => writeBuffer(value, limits, true),
    read(input, limits, budget) {
      const reader = readerOf(input, limits);
      if (budget !== undefined) reader.resume(budget);
      const value = read(reader, reader.root(identifier), limits.maxTableDepth - 1);
      budget?.resume(reader);
      return value;
    },
  });
}
