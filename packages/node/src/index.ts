/** What programs use. The codecs themselves come from `triwire gen --lang js`. */

export type { Codec, ReadOptions, StreamOptions } from "./codec.js";
export { type ErrorKind, TriwireError } from "./error.js";
export type { KeyedVector, Vector } from "./flatbuffers/in-place.js";
export type { Framing, Header } from "./framing.js";
export type { JsonCodec, JsonOptions } from "./json/codec.js";
export type { Limits, Options } from "./limits.js";
export type { Int64 } from "./values.js";
