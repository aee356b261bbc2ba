/**
 * What the input held and the schema lacks, which a message keeps in `$unknown`.
 *
 * Those bytes are Protobuf fields, unless they start with a zero, which is no valid tag. Such a *loss* means
 * that the data could not be kept, and the rest of it is UTF-8 that says what the data was.
 */

import { Fault } from "./error.js";
import type { Bounds } from "./limits.js";
import { bytes } from "./values.js";

export interface HasUnknown {
  $unknown?: Uint8Array;
}

export function lossMarker(what: string): Uint8Array {
  return Uint8Array.from(`\0${what}`, (letter) => letter.charCodeAt(0));
}

export function isLoss(unknown: Uint8Array | undefined): boolean {
  return unknown?.[0] === 0;
}

/** The fields to write for a message's `$unknown`, if any. It throws if they would be lost. */
export function unknownFields(
  unknown: unknown,
  limits: Bounds,
  purpose = limits.purpose,
): Uint8Array | undefined {
  if (unknown == null || limits.ignoreUnknown) return undefined;
  const fields = bytes(unknown);
  if (fields.length === 0) return undefined;
  if (purpose === "check" || (purpose === "protobuf" && !isLoss(fields))) return fields;
  const cause = isLoss(fields)
    ? `the input held data that could not be kept (${new TextDecoder("utf-8", {}).decode(new Uint8Array(fields.subarray(1, 200)))})`
    : "a FlatBuffer cannot hold Protobuf fields that the schema lacks";
  throw new Fault("unknownField", `${cause}. To drop that, set \`ignoreUnknown\` or delete \`$unknown\``);
}
