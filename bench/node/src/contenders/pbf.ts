// pbf's generated code, with one writer and one reader for all records.

import { PbfReader, PbfWriter } from "pbf";
import { BUFFER_BYTES, type Contender, contender } from "../contender.js";
import { allMessages, type Plain } from "../model.js";
import { importCopy } from "../modules.js";
import type { Samples } from "../samples.js";

interface Generated {
  readRoot: (reader: PbfReader) => Plain;
  writeRoot: (value: Plain, writer: PbfWriter) => void;
}

export async function pbf(samples: Samples): Promise<Contender[]> {
  const { readRoot, writeRoot } = (await importCopy(
    samples.workload.generated("peers/pbf.mjs"),
  )) as Generated;
  const writer = new PbfWriter(new Uint8Array(BUFFER_BYTES));
  const write = (value: Plain) => {
    writer.pos = 0;
    writeRoot(value, writer);
    return writer.pos;
  };

  const reader = new PbfReader(new Uint8Array());
  // Making a DataView is the cost of a new reader, and only fixed-width fields use it.
  const needsView = allMessages(samples.model).some(({ fields }) =>
    fields.some(({ type }) => /double|float|fixed/.test(type)),
  );
  const read = (bytes: Uint8Array) => {
    reader.buf = bytes;
    reader.pos = 0;
    reader.length = bytes.length;
    if (needsView) reader.dataView = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    return readRoot(reader);
  };

  return [
    contender({
      operation: "protobuf encode",
      inputs: samples.values,
      step: write,
      value: (length) => samples.readProtobuf(writer.buf.subarray(0, length)),
    }),
    contender({
      operation: "protobuf encode owned",
      inputs: samples.values,
      step: (value) => {
        const length = write(value);
        return writer.buf.slice(0, length);
      },
      value: samples.readProtobuf,
    }),
    contender({ operation: "protobuf decode", inputs: samples.protobuf, step: read }),
  ];
}
