import { Fault, show } from "./error.js";

/** Bounds on what a message may cost. Each default is above what real messages need. */
export interface Limits {
  /** Messages below the root, in Protobuf and JSON. The default is 100. */
  readonly maxDepth?: number;
  /** Nested tables in a FlatBuffer, with the root. The default is 64. */
  readonly maxTableDepth?: number;
  /** Bytes of one message. The default is just under 2 GiB, the most that the formats allow. */
  readonly maxSize?: number;
  /**
   * The memory and work of reading, as a multiple of the size. A message counts as at least 8 MiB, or `maxSize`
   * if that is less, and at most 32 MiB. The default is 64.
   */
  readonly maxExpansion?: number;
}

export interface Options extends Limits {
  /** Drops whatever the schema lacks: an object's other properties, `$unknown`, and such data in the input. */
  readonly ignoreUnknown?: boolean;
}

export interface Bounds extends Required<Options> {
  /** What Protobuf is written for: itself, a slot of a FlatBuffer, or only to find a missing field. */
  readonly purpose: "protobuf" | "flatbuffers" | "check";
}

export const LARGEST = 0x7fff_ffff;

export const DEFAULTS: Bounds = {
  maxDepth: 100,
  maxTableDepth: 64,
  maxSize: 0x7fff_ffff,
  maxExpansion: 64,
  ignoreUnknown: false,
  purpose: "protobuf",
};

export function bounds(limits: Options | undefined): Bounds {
  if (limits === undefined) return DEFAULTS;
  return {
    maxDepth: limit(limits, "maxDepth"),
    maxTableDepth: limit(limits, "maxTableDepth"),
    maxSize: limit(limits, "maxSize"),
    maxExpansion: limit(limits, "maxExpansion"),
    ignoreUnknown: limits.ignoreUnknown === true,
    purpose: "protobuf",
  };
}

function limit(limits: Limits, name: keyof Limits): number {
  const value: unknown = limits[name] ?? DEFAULTS[name];
  if (typeof value === "number" && value >= 0) return Math.min(Math.floor(value), LARGEST);
  throw new RangeError(`${name} must be a number from 0, not ${show(value)}`);
}

/** Converts how many `tables` may still nest into how many Protobuf messages may. */
export function depthWithin(limits: Bounds, tables: number): number {
  return limits.maxDepth - (limits.maxTableDepth - 1 - tables);
}

export function tooDeep(limits: Bounds, offset?: number): Error {
  return new Fault("depthLimit", `messages nest deeper than the limit of ${limits.maxDepth}`, offset);
}

export function tooManyTables(limits: Bounds, offset?: number): Error {
  const cause = `FlatBuffers tables nest deeper than the limit of ${limits.maxTableDepth}`;
  return new Fault("depthLimit", cause, offset);
}

export function tooLarge(limits: Bounds): Error {
  return new Fault("sizeLimit", `the message is over the size limit of ${limits.maxSize} bytes`);
}
