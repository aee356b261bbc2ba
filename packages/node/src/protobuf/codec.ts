import { type Codec, codec, copyInto } from "../codec.js";
import { varint } from "../framing.js";
import { readerOfCopy, SHARED_SIZE, sharedReader } from "../input.js";
import type { Bounds } from "../limits.js";
import { type WriteFields, writeMessage, writeMessageInto } from "./output.js";
import { ProtobufReader } from "./reader.js";

/** Reads fields up to `end`. `depth` is the levels that are left below the message. */
export type ReadFields<Value> = (reader: ProtobufReader, end: number, depth: number, into?: Value) => Value;

const shared = /*#__PURE__*/ sharedReader(ProtobufReader);

export function protobufCodec<Value, Init>(read: ReadFields<Value>, write: WriteFields): Codec<Value, Init> {
  return codec({
    framing: varint,
    write: (value, limits) => writeMessage(write, value, limits, limits.maxDepth),
    writeInto(value, limits, target, offset) {
      const written = writeMessageInto(write, value, limits, target, offset);
      return typeof written === "number" ? written : copyInto(written, target, offset);
    },
    read(input, limits, budget) {
      const isSmall = input.length <= SHARED_SIZE;
      const reader = isSmall ? shared.load(input, limits) : readerOfCopy(ProtobufReader, input, limits);
      if (budget !== undefined) reader.resume(budget);
      reader.pos = 0;
      reader.isIncomplete = false;
      const value = read(reader, reader.size, limits.maxDepth);
      if (reader.isIncomplete) findMissing(value, write, limits);
      budget?.resume(reader);
      return value;
    },
  });
}

/**
 * Throws if a required field is missing. The reader cannot know, because a later part of the input may
 * complete or replace a message. So this runs the writer on the result, and drops its output.
 */
export function findMissing(value: unknown, write: WriteFields, limits: Bounds): void {
  writeMessage(
    write,
    value,
    { ...limits, maxSize: Infinity, ignoreUnknown: false, purpose: "check" },
    limits.maxDepth,
  );
}
