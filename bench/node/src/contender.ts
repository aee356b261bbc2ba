// What a library enters for an operation.

export const OPERATIONS = [
  "protobuf encode",
  "protobuf encode owned",
  "protobuf decode",
  "flatbuffers encode",
  "flatbuffers encode owned",
  "flatbuffers decode",
  "json encode",
  "json decode",
] as const;

export type Operation = (typeof OPERATIONS)[number];

/** A library may enter several for one operation. The fastest is reported. */
export interface Contender<I = unknown, R = unknown> {
  operation: Operation;
  /** Names the form in an error. */
  form?: string;
  /** One for each record. */
  inputs: () => I[];
  /** What is timed. */
  step: (input: I) => R;
  /** The record that the latest result holds, for the check. Without it, the result is the record. */
  value?: (result: R) => unknown;
}

/** Checks that a contender's parts fit, then hides their types. */
export function contender<I, R>(parts: Contender<I, R>): Contender {
  return parts as unknown as Contender;
}

/** The size of a reused output buffer, which is ample for any record. */
export const BUFFER_BYTES = 1 << 20;
