// The timed calls of protobufjs. Each of its forms imports its own copy.

import { type Contender, contender } from "../contender.js";
import type { Samples } from "../samples.js";
import type { Loaded } from "./protobufjs.js";

interface Settings {
  form: string;
  /** With Buffers it leaves strings to Node's native code, which pays only for long ones. */
  usesBuffers: boolean;
}

export function contenders(
  samples: Samples,
  { library, Root }: Loaded,
  { form, usesBuffers }: Settings,
): Contender[] {
  const writer = usesBuffers ? library.Writer.create() : new library.Writer();
  return [
    contender({
      operation: "protobuf encode",
      form,
      inputs: samples.values,
      step: (value) => Root.encode(value, writer.reset()),
      value: (written) => samples.readProtobuf(written.finish()),
    }),
    contender({
      operation: "protobuf encode owned",
      form,
      inputs: samples.values,
      step: (value) => new Uint8Array(Root.encode(value, writer.reset()).finish(true)),
      value: samples.readProtobuf,
    }),
    contender({
      operation: "protobuf decode",
      form,
      inputs: usesBuffers ? samples.protobufBuffers : samples.protobuf,
      step: (bytes: Uint8Array) => Root.decode(bytes),
    }),
  ];
}
