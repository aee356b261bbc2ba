// The libraries, in the order of the tables' columns.

import { type Contender, type Operation, OPERATIONS } from "../contender.js";
import { type Options, selects } from "../options.js";
import type { Samples } from "../samples.js";
import type { Workload } from "../workload.js";
import { flatBuffers } from "./flatbuffers.js";
import { googleProtobuf } from "./google-protobuf.js";
import { fastJsonStringify, nativeJson } from "./json.js";
import { pbf } from "./pbf.js";
import { POOLED, pooledProtobufjs, protobufjs } from "./protobufjs.js";
import { triwire } from "./triwire.js";

interface Library {
  name: string;
  load: (samples: Samples) => Contender[] | Promise<Contender[]>;
}

const LIBRARIES: Library[] = [
  { name: "triwire", load: triwire },
  { name: "JSON", load: nativeJson },
  { name: "fast-json-stringify", load: fastJsonStringify },
  { name: "protobufjs", load: protobufjs },
  { name: POOLED, load: pooledProtobufjs },
  { name: "pbf", load: pbf },
  { name: "google-protobuf", load: googleProtobuf },
  { name: "flatbuffers", load: flatBuffers },
];

export function selectedOperations(options: Options, workload: Workload, library: string): Operation[] {
  return OPERATIONS.filter((operation) => selects(options, [operation, workload.name, library]));
}

export function selectedLibraries(options: Options, workload: Workload): Library[] {
  return LIBRARIES.filter(({ name }) => selectedOperations(options, workload, name).length > 0);
}
