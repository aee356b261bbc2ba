/** The header that Confluent's serializers for Kafka put before a Protobuf message. */

import { malformed, show, toPublicError } from "../error.js";
import type { Header } from "../framing.js";
import { toBytes } from "../input.js";
import { bigEndian } from "./big-endian.js";

export interface ConfluentHeader {
  /** The id that the registry has for the schema. */
  readonly schemaId: number;
  /**
   * Where the type is declared: `[0]` is the first message of its file, and `[1, 0]` the first within the
   * second.
   */
  readonly indexes: readonly number[];
  /** The number of bytes that the header takes. */
  readonly length: number;
}

/** Tells the schema and the type of a message, so that a program can choose its codec. */
export function readConfluentHeader(input: Uint8Array | ArrayBufferLike): ConfluentHeader {
  try {
    return read(toBytes(input));
  } catch (error) {
    throw toPublicError(error);
  }
}

/**
 * For the option `header`. One topic may hold several types, and the data of one is often valid as another.
 * So it is an error if a header has other {@link ConfluentHeader.indexes} than these, unless they are
 * `"unchecked"`.
 */
export function confluent(indexes: readonly number[] | "unchecked"): Header {
  if (indexes === "unchecked") return { name: "confluent-unchecked", check: (bytes) => read(bytes).length };
  if (!Array.isArray(indexes)) throw new TypeError(`expected an array or "unchecked", not ${show(indexes)}`);
  return {
    name: "confluent",
    check(bytes) {
      const { indexes: found, length } = read(bytes);
      if (found.length === indexes.length && found.every((it, at) => it === indexes[at])) return length;
      throw malformed(
        5,
        `the Confluent header names the message [${found.join()}], and not [${indexes.join()}]`,
      );
    },
  };
}

/** No schema nests its declarations deeper, and a count that is made up must not cost memory. */
const MOST_INDEXES = 1000;

function read(bytes: Uint8Array): ConfluentHeader {
  const missing = () => malformed(0, "the message does not start with a Confluent header");
  let at = 5;

  /** The numbers are varints in zigzag, where an odd one is negative. */
  function next(): number {
    for (let number = 0, scale = 1; at < bytes.length && scale < 2 ** 35; scale *= 0x80) {
      number += (bytes[at] & 0x7f) * scale;
      if (bytes[at++] >= 0x80) continue;
      if (number % 2 === 0 && number < 2 ** 33) return number / 2;
      break;
    }
    throw missing();
  }

  const count = next();
  if (bytes[0] !== 0 || count > MOST_INDEXES) throw missing();
  // No indexes at all stand for the first message.
  const indexes = count === 0 ? [0] : [];
  while (indexes.length < count) indexes.push(next());
  return { schemaId: bigEndian(bytes, 1), indexes, length: at };
}
