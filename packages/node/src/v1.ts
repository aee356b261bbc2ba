/** All that generated code calls, and nothing for programs to use. It serves the code of its own version only. */

export { longList, thawed, unboxed } from "./budget.js";
export { atKey, missing, within } from "./error.js";
export { flatBuffersCodec } from "./flatbuffers/codec.js";
export {
  get,
  getOverflow,
  getTagged,
  keyedVector,
  InPlaceTable as Table,
  openRoot,
  vector,
} from "./flatbuffers/in-place.js";
export { endTable, layout, putWrappedBytes, startTable } from "./flatbuffers/tables.js";
export {
  align,
  checkTable,
  enterTable,
  putByteVector,
  putOffset,
  putOffsets,
  putOverflow,
  putText,
  putZeros,
  startVector,
} from "./flatbuffers/write.js";
export { jsonCodec } from "./json/codec.js";
export { keysOf, order, sortedEntries } from "./keys.js";
export { checkOneof, choose, onlyMember, tagOf } from "./oneofs.js";
export { room, slabView as slab, written } from "./flatbuffers/slab.js";
export { protobufCodec } from "./protobuf/codec.js";
export {
  checkMessage,
  close,
  enterMessage,
  mark,
  noNumber,
  open,
  putBool,
  putBytes,
  putDouble,
  putFixed32,
  putFixed64,
  putFloat,
  putFloats,
  putInt32,
  putInt64,
  putSfixed32,
  putSfixed64,
  putSint32,
  putSint64,
  putString,
  putTag,
  putUint32,
  putUint64,
  putUnknown,
} from "./protobuf/write.js";
export {
  array,
  bool,
  bytes,
  closed,
  double,
  fixedArray,
  float,
  int32,
  integer,
  own,
  setInt64,
  setUint64,
  uint32,
} from "./values.js";
export {
  outdated as flatBuffers,
  outdated as json,
  outdated as openTable,
  outdated as protobuf,
  outdated as slabView,
  version,
} from "./version.js";
