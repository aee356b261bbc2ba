import { afterPrefix, type Framing } from "../framing.js";

export function bigEndian(bytes: Uint8Array, at: number): number {
  return ((bytes[at] << 24) | (bytes[at + 1] << 16) | (bytes[at + 2] << 8) | bytes[at + 3]) >>> 0;
}

/** Each message follows its length as four big-endian bytes. */
export const be32: Framing = {
  name: "be32",
  cut: (bytes, at, source) =>
    bytes.length - at < 4 ? undefined : afterPrefix(bytes, at, 4, bigEndian(bytes, at), source),
  write(message, stream) {
    for (let shift = 24; shift >= 0; shift -= 8) stream.push(message.length >>> shift);
    stream.append(message);
  },
};
