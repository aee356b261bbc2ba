// protobufjs, with its static code and with the code that it compiles from reflection.

import type protobuf from "protobufjs";
import { type Contender, contender } from "../contender.js";
import { type Plain, reflect } from "../model.js";
import { importCopy, requireCopies } from "../modules.js";
import type { Samples } from "../samples.js";
import type { Workload } from "../workload.js";
import type * as Form from "./protobufjs-form.js";

/** What `finish()` returns is a view of Node's pool of Buffers, so it is shown but is no peer. */
export const POOLED = "protobufjs (pooled)";

/** A message type with its own copy of the library. */
export interface Loaded {
  library: typeof protobuf;
  Root: {
    encode(value: Plain, writer?: protobuf.Writer): protobuf.Writer;
    decode(bytes: Uint8Array): unknown;
  };
}

export async function protobufjs(samples: Samples): Promise<Contender[]> {
  const forms = [
    { form: "static", load: staticRoot, usesBuffers: true },
    { form: "static, without Buffers", load: staticRoot, usesBuffers: false },
    { form: "reflection", load: reflectedRoot, usesBuffers: true },
  ];
  const all = [];
  for (const { load, ...settings } of forms) {
    const copy = (await importCopy(new URL("protobufjs-form.js", import.meta.url))) as typeof Form;
    all.push(...copy.contenders(samples, load(samples.workload), settings));
  }
  return all;
}

export function pooledProtobufjs(samples: Samples): Contender[] {
  const { library, Root } = staticRoot(samples.workload);
  const writer = library.Writer.create();
  return [
    contender({
      operation: "protobuf encode owned",
      inputs: samples.values,
      step: (value) => Root.encode(value, writer.reset()).finish(),
      value: samples.readProtobuf,
    }),
  ];
}

export function reflectedRoot(workload: Workload): Loaded {
  const [library] = requireCopies("protobufjs") as [typeof protobuf];
  useNumbers(library);
  return { library, Root: reflect(library, workload).setup() };
}

function staticRoot(workload: Workload): Loaded {
  const copies = requireCopies("protobufjs/minimal", workload.generated("peers/protobufjs.cjs"));
  const [library, packages] = copies as [typeof protobuf, Record<string, Pick<Loaded, "Root">>];
  useNumbers(library);
  return { library, Root: Object.values(packages)[0].Root };
}

/** Makes 64-bit integers numbers, as they are for the others, and not Long objects. */
function useNumbers(library: typeof protobuf): void {
  Object.assign(library.util, { Long: null });
  library.configure();
}
