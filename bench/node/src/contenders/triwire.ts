// triwire's generated modules, imported as a user would.

import { pathToFileURL } from "node:url";
import { BUFFER_BYTES, type Contender, contender } from "../contender.js";
import type { Plain } from "../model.js";
import type { Samples } from "../samples.js";
import type { Workload } from "../workload.js";

export interface Codec {
  encode(value: Plain): Uint8Array;
  encodeInto(value: Plain, target: Uint8Array): number;
  decode(bytes: Uint8Array): Plain;
  encodeStream(values: Plain[]): Uint8Array;
  decodeStream(bytes: Uint8Array): Plain[];
}

const PLAIN = { style: "plain" } as const;

export interface Generated {
  RootProtobuf: Codec;
  RootFlatBuffers: Codec;
  RootJson: {
    stringify(value: Plain, options: typeof PLAIN): string;
    parse(text: string, options: typeof PLAIN): Plain;
  };
}

export function moduleUrl(workload: Workload, language: "proto" | "fbs"): string {
  return pathToFileURL(workload.generated(`triwire/${language}/schema.mjs`)).href;
}

export async function triwire(samples: Samples): Promise<Contender[]> {
  const { RootProtobuf, RootJson } = (await import(moduleUrl(samples.workload, "proto"))) as Generated;
  const { RootFlatBuffers } = (await import(moduleUrl(samples.workload, "fbs"))) as Generated;
  const target = new Uint8Array(BUFFER_BYTES);
  return [
    contender({
      operation: "protobuf encode",
      inputs: samples.values,
      step: (value) => RootProtobuf.encodeInto(value, target),
      value: (length) => samples.readProtobuf(target.subarray(0, length)),
    }),
    contender({
      operation: "protobuf encode owned",
      inputs: samples.values,
      step: (value) => RootProtobuf.encode(value),
      value: samples.readProtobuf,
    }),
    contender({
      operation: "protobuf decode",
      inputs: samples.protobuf,
      step: (bytes) => RootProtobuf.decode(bytes),
    }),
    contender({
      operation: "flatbuffers encode",
      inputs: samples.values,
      step: (value) => RootFlatBuffers.encodeInto(value, target),
      value: (length) => samples.readFlatBuffer(target.subarray(0, length)),
    }),
    contender({
      operation: "flatbuffers encode owned",
      inputs: samples.values,
      step: (value) => RootFlatBuffers.encode(value),
      value: samples.readFlatBuffer,
    }),
    contender({
      operation: "flatbuffers decode",
      inputs: samples.flatBuffers,
      step: (bytes) => RootFlatBuffers.decode(bytes),
    }),
    contender({
      operation: "json encode",
      inputs: samples.values,
      step: (value) => RootJson.stringify(value, PLAIN),
      value: samples.readNamedJson,
    }),
    contender({
      operation: "json decode",
      inputs: samples.namedJson,
      step: (text) => RootJson.parse(text, PLAIN),
    }),
  ];
}
