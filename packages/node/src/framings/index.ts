/**
 * `triwire/framings`: values for the options `framing` and `header`. A bundler keeps only those that are
 * imported.
 */

export { le32, varint } from "../framing.js";
export { be32 } from "./big-endian.js";
export { confluent, type ConfluentHeader, readConfluentHeader } from "./confluent.js";
export { grpc } from "./grpc.js";
export { base64, hex } from "./lines.js";
export { tfrecord } from "./tfrecord.js";
