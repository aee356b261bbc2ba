// Uses every kind of codec, and sends the outcome to the server.

import { RoomFlatBuffers, RoomJson, RoomProtobuf, RoomTable } from "/chat.mjs";
import { grpc } from "/runtime/framings/index.js";
import { TriwireError } from "/runtime/index.js";

function thrown(call) {
  try {
    call();
  } catch (error) {
    return error instanceof TriwireError ? error.path : error.name;
  }
}

function shared(bytes) {
  const copy = new Uint8Array(new SharedArrayBuffer(bytes.length));
  copy.set(bytes);
  return copy;
}

function resizable(bytes) {
  const copy = new Uint8Array(new ArrayBuffer(bytes.length, { maxByteLength: 2 * bytes.length }));
  copy.set(bytes);
  return copy;
}

async function outcome() {
  const response = await fetch("/rooms");
  const rooms = [];
  for await (const room of RoomProtobuf.readStream(response.body)) rooms.push(room);
  const [call, frames] = [[], await (await fetch("/call")).arrayBuffer()];
  for await (const room of RoomProtobuf.readStream([shared(new Uint8Array(frames))], { framing: grpc }))
    call.push(room);
  const flat = shared(RoomFlatBuffers.encode(rooms[0]));
  const target = shared(new Uint8Array(flat.length));
  const size = RoomProtobuf.encodeInto(rooms[0], target);
  return {
    json: rooms.map((room) => RoomJson.stringify(RoomJson.parse(RoomJson.stringify(room)))),
    call: call.map((room) => RoomJson.stringify(room)),
    protobuf: [...target.subarray(0, size)],
    flatbuffers: [...flat],
    decoded: RoomJson.stringify(RoomFlatBuffers.decode(flat)),
    inPlace: RoomTable.open(flat).notes.at(-1).text,
    resizable: RoomTable.open(resizable(flat)).notes.at(-1).text,
    wrongType: thrown(() => RoomProtobuf.encode({ notes: [{ text: 1 }] })),
    evaluation: thrown(() => new Function("")),
  };
}

const result = await outcome().catch((error) => ({ error: error.stack }));
await fetch("/outcome", { method: "POST", body: JSON.stringify(result) });
