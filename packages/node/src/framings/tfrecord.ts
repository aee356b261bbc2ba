import { malformed } from "../error.js";
import { afterPrefix, type Framing, littleEndian, putLittleEndian } from "../framing.js";

/** TensorFlow's TFRecord, whose checksums are verified and written. */
export const tfrecord: Framing = {
  name: "tfrecord",
  cut(bytes, at, source) {
    if (bytes.length - at < 12) return undefined;
    if (checksum(bytes, at, at + 8) !== littleEndian(bytes, at + 8)) {
      throw malformed(0, "the checksum of the TFRecord's length is wrong");
    }
    const size = littleEndian(bytes, at) + 2 ** 32 * littleEndian(bytes, at + 4);
    const [frame, end] = [afterPrefix(bytes, at, 12, size, source), at + 12 + size];
    if (frame === undefined || bytes.length - end < 4) return undefined;
    if (checksum(bytes, at + 12, end) !== littleEndian(bytes, end)) {
      throw malformed(0, "the checksum of the TFRecord's data is wrong");
    }
    return { length: frame.length + 4, message: frame.message, start: frame.start };
  },
  write(message, stream) {
    putLittleEndian(message.length, stream);
    putLittleEndian(0, stream);
    putLittleEndian(checksum(stream.content(), stream.length - 8, stream.length), stream);
    stream.append(message);
    putLittleEndian(checksum(message, 0, message.length), stream);
  },
};

/** Entry `256 * n + byte` is the remainder of that byte and `n` zeros, so that four bytes take one step. */
const REMAINDERS = /*#__PURE__*/ Int32Array.from({ length: 1024 }, (_, index) => {
  let crc = index & 0xff;
  for (let bits = 8 + 8 * (index >> 8); bits > 0; bits--) crc = (crc >>> 1) ^ (-(crc & 1) & 0x82f6_3b78);
  return crc;
});

/** The CRC-32C, masked as TFRecord prescribes. */
function checksum(bytes: Uint8Array, at: number, end: number): number {
  let crc = -1;
  for (; at + 4 <= end; at += 4) {
    crc ^= littleEndian(bytes, at);
    crc =
      REMAINDERS[768 + (crc & 0xff)] ^
      REMAINDERS[512 + ((crc >>> 8) & 0xff)] ^
      REMAINDERS[256 + ((crc >>> 16) & 0xff)] ^
      REMAINDERS[crc >>> 24];
  }
  for (; at < end; at++) crc = (crc >>> 8) ^ REMAINDERS[(crc ^ bytes[at]) & 0xff];
  return (((~crc >>> 15) | (~crc << 17)) + 0xa282_ead8) >>> 0;
}
