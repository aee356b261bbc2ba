// google-protobuf, through the setters and getters of its message classes.

import { type Contender, contender, type Operation } from "../contender.js";
import type { Plain } from "../model.js";
import { importCopy } from "../modules.js";
import type { Samples } from "../samples.js";

/** What generate/google-glue.ts writes. */
interface Glue {
  encode: (value: Plain) => Uint8Array;
  decode: (bytes: Uint8Array) => Plain;
}

export async function googleProtobuf(samples: Samples): Promise<Contender[]> {
  const { encode, decode } = (await importCopy(samples.workload.generated("peers/google/glue.mjs"))) as Glue;
  // It cannot write into a given buffer.
  const encodes: Operation[] = ["protobuf encode", "protobuf encode owned"];
  return [
    ...encodes.map((operation) =>
      contender({ operation, inputs: samples.values, step: encode, value: samples.readProtobuf }),
    ),
    contender({ operation: "protobuf decode", inputs: samples.protobuf, step: decode }),
  ];
}
