// The official FlatBuffers package, through direct calls and through its object API.

import { Builder, ByteBuffer } from "flatbuffers";
import { BUFFER_BYTES, type Contender, contender } from "../contender.js";
import type { Plain } from "../model.js";
import { importCopy } from "../modules.js";
import type { Samples } from "../samples.js";
import type { Workload } from "../workload.js";

/** What generate/flatbuffers-glue.ts writes. */
export interface FlatBuffersGlue {
  buildRoot: (builder: Builder, value: Plain) => number;
  pack: (builder: Builder, value: Plain) => number;
  read: (buffer: ByteBuffer) => Plain;
  unpack: (buffer: ByteBuffer) => Plain;
}

export async function importGlue(workload: Workload): Promise<FlatBuffersGlue> {
  return (await importCopy(workload.generated("peers/flatc/glue.mjs"))) as FlatBuffersGlue;
}

export async function flatBuffers(samples: Samples): Promise<Contender[]> {
  const { buildRoot, pack, read, unpack } = await importGlue(samples.workload);
  const builder = new Builder(BUFFER_BYTES);
  const writers = {
    direct: (value: Plain) => {
      builder.clear();
      builder.finish(buildRoot(builder, value));
      return builder;
    },
    "object API": (value: Plain) => {
      builder.clear();
      builder.finish(pack(builder, value));
      return builder;
    },
  };
  const ownedWriters = {
    direct: (value: Plain) => writers.direct(value).asUint8Array().slice(),
    "object API": (value: Plain) => writers["object API"](value).asUint8Array().slice(),
  };

  // Each new ByteBuffer makes a TextDecoder, so one is pointed at every record through its private field.
  const buffer = new ByteBuffer(new Uint8Array());
  const open = (bytes: Uint8Array) => {
    (buffer as unknown as { bytes_: Uint8Array }).bytes_ = bytes;
    return buffer;
  };
  const readers = {
    direct: (bytes: Uint8Array) => read(open(bytes)),
    "object API": (bytes: Uint8Array) => unpack(open(bytes)),
  };

  return (["direct", "object API"] as const).flatMap((form) => [
    contender({
      operation: "flatbuffers encode",
      form,
      inputs: samples.values,
      step: writers[form],
      value: (finished) => samples.readFlatBuffer(finished.asUint8Array()),
    }),
    contender({
      operation: "flatbuffers encode owned",
      form,
      inputs: samples.values,
      step: ownedWriters[form],
      value: samples.readFlatBuffer,
    }),
    contender({ operation: "flatbuffers decode", form, inputs: samples.flatBuffers, step: readers[form] }),
  ]);
}
