/**
 * All that generated code calls, and nothing for programs to use.
 *
 * It only grows, so that the checked-in output of an old generator runs with every later runtime. The same
 * goes for the members of the two readers.
 */

export { atKey, missing, within } from "./error.js";
export { flatBuffers } from "./flatbuffers/codec.js";
export {
  get,
  getOverflow,
  getTagged,
  keyedVector,
  openTable,
  Table,
  vector,
} from "./flatbuffers/in-place.js";
export { endTable, layout, putWrappedBytes, startTable } from "./flatbuffers/tables.js";
export {
  align,
  enterTable,
  putByteVector,
  putOffset,
  putOffsets,
  putOverflow,
  putText,
  putZeros,
  startVector,
} from "./flatbuffers/write.js";
export { json } from "./json/codec.js";
export { keysOf, order, sortedEntries } from "./keys.js";
export { checkOneof, choose, onlyMember, tagOf } from "./oneofs.js";
export { room, slabView, written } from "./flatbuffers/slab.js";
export { protobuf } from "./protobuf/codec.js";
export {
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
  object,
  own,
  setInt64,
  setUint64,
  uint32,
} from "./values.js";
