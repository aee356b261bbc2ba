// A workload's records in each form that a contender starts from, and the readers that judge the outputs.
// Both come from peers, in copies that are never timed.

import { Builder, ByteBuffer } from "flatbuffers";
import { type FlatBuffersGlue, importGlue } from "./contenders/flatbuffers.js";
import { reflectedRoot } from "./contenders/protobufjs.js";
import { loadModel, type Message, numberEnums, type Plain } from "./model.js";
import type { Workload } from "./workload.js";

export class Samples {
  readonly model: Message;
  private readonly protobufRoot;

  private constructor(
    readonly workload: Workload,
    private readonly glue: FlatBuffersGlue,
  ) {
    this.model = loadModel(workload);
    this.protobufRoot = reflectedRoot(workload).Root;
  }

  static async load(workload: Workload): Promise<Samples> {
    return new Samples(workload, await importGlue(workload));
  }

  /** With enums as names. */
  readonly namedJson = once(() => this.workload.lines().map((line) => flatJson(JSON.parse(line))));

  /** With enums as numbers. */
  readonly json = once(() => this.workload.lines().map((line) => flatJson(this.readNamedJson(line))));

  readonly values = once(() => this.json().map((text) => JSON.parse(text) as Plain));

  readonly protobuf = once(() =>
    this.values().map((value) => alone(this.protobufRoot.encode(value).finish())),
  );

  readonly protobufBuffers = once(() => this.protobuf().map((bytes) => Buffer.from(bytes.buffer)));

  readonly flatBuffers = once(() => {
    const builder = new Builder();
    return this.values().map((value) => {
      builder.clear();
      builder.finish(this.glue.buildRoot(builder, value));
      return alone(builder.asUint8Array());
    });
  });

  readonly readNamedJson = (text: string) => numberEnums(this.model, JSON.parse(text) as Plain);

  readonly readProtobuf = (bytes: Uint8Array) =>
    this.protobufRoot.decode(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length));

  readonly readFlatBuffer = (bytes: Uint8Array) => this.glue.read(new ByteBuffer(bytes));
}

function once<T>(make: () => T): () => T {
  let value: T | undefined;
  return () => (value ??= make());
}

/** Text as it comes from I/O: in one piece, and with one byte a character where that is enough. */
function flatJson(value: unknown): string {
  return Buffer.from(JSON.stringify(value)).toString();
}

/** A copy with its own ArrayBuffer, so that no decoder can keep one view for all records. */
function alone(bytes: Uint8Array): Uint8Array {
  const copy = new Uint8Array(new ArrayBuffer(bytes.length));
  copy.set(bytes);
  return copy;
}
