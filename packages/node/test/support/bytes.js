/** Binary input that is put together by hand. */

export function concat(...parts) {
  return new Uint8Array(Buffer.concat(parts.map((part) => Buffer.from(part))));
}

/** `00*3` is three zeros. */
export function hex(text) {
  const words = text.split(/\s+/).map((word) => word.split("*"));
  return concat(Buffer.from(words.map(([digits, count = 1]) => digits.repeat(count)).join(""), "hex"));
}

export function toHex(bytes) {
  return Buffer.from(bytes).toString("hex");
}

export function varint(value) {
  return value < 128 ? [value] : [(value % 128) + 128, ...varint(Math.floor(value / 128))];
}

export function words(...values) {
  const bytes = Buffer.alloc(4 * values.length);
  values.forEach((value, index) => bytes.writeInt32LE(value, 4 * index));
  return bytes;
}

/** A Protobuf field that has a length. */
export function delimited(number, content) {
  const bytes = concat(content);
  return concat(varint(8 * number + 2), varint(bytes.length), bytes);
}

export function grpcFrame(flags, body) {
  return concat([flags], words(body.length).reverse(), body);
}

export function joinRecords(format, records) {
  const prefix = format === "protobuf" ? varint : words;
  return concat(...records.map((record) => concat(prefix(record.length), record)));
}

export function splitRecords(format, stream) {
  const [bytes, records] = [Buffer.from(stream), []];
  for (let at = 0; at < bytes.length; at += records.at(-1).length) {
    let size = 0;
    if (format === "protobuf") {
      for (let scale = 1, isLast = false; !isLast; scale *= 128, at++) {
        size += (bytes[at] % 128) * scale;
        isLast = bytes[at] < 128;
      }
    } else {
      size = bytes.readUint32LE(at);
      at += 4;
    }
    records.push(new Uint8Array(bytes.subarray(at, at + size)));
  }
  return records;
}
