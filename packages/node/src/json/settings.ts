/** What reading and writing JSON both go by. */

import type { Codec } from "../codec.js";
import { Fault, invalid, show, TriwireError } from "../error.js";
import type { Bounds, Options } from "../limits.js";
import type { Fields } from "../values.js";
import { type FieldShape, keysOfField, type MessageShape, type Type, typesOf } from "./shapes.js";

export interface Settings {
  readonly style: "proto" | "plain";
  readonly limits: Bounds;
  readonly defaults: boolean;
  readonly enumNumbers: boolean;
  readonly hex: readonly string[] | undefined;
}

export type Spelling = Type | "hex";

/** The type of a field's values, or `hex` if they are bytes that are spelled so. */
export function spellingOf(field: FieldShape, { hex }: Settings): Spelling {
  const isHex =
    hex !== undefined && field.type === "bytes" && keysOfField(field).some((it) => hex.includes(it));
  return isHex ? "hex" : field.type;
}

/** The form of a message that is not an object of its fields. */
export function specialForm({ form, bare }: MessageShape, { style }: Settings) {
  if (form !== undefined && form !== "struct") return form;
  return style === "plain" ? bare : undefined;
}

/** The type that the URL of an `Any` names. */
export function anyType(any: MessageShape, url: string): readonly [MessageShape, Codec<Fields>] {
  const found = url.includes("/") ? typesOf(any).get(url.slice(url.lastIndexOf("/") + 1)) : undefined;
  if (found === undefined) throw invalid(`the type ${show(url)} of this Any is not in the schema`);
  return found;
}

/** Runs the Protobuf codec for the content of an `Any`, whose errors are those of the message around it. */
export function inAny<Result>(limits: Bounds, depth: number, run: (options: Options) => Result): Result {
  try {
    return run({ ...limits, maxDepth: Math.max(depth, 0) });
  } catch (error) {
    throw error instanceof TriwireError ? new Fault(error.kind, `in the content: ${error.message}`) : error;
  }
}
