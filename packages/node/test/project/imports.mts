import { type Codec, type Int64, type Limits, TriwireError, type Vector } from "triwire";
import { be32, confluent } from "triwire/framings";
import { Kind, type Note, type NoteInit, NoteJson, NoteProtobuf, type NoteTable } from "./chat.mjs";
import { RoomFlatBuffers, RoomTable } from "./chat.mjs";

const init = {
  id: 2n ** 60n,
  author: { name: "Ada" },
  text: null,
  kind: Kind.PICTURE,
} as const satisfies NoteInit;
const codec: Codec<Note, NoteInit> = NoteProtobuf;
const limits: Limits = { maxSize: 1 << 20 };
const note: Note = codec.decode(codec.encode(init).buffer, limits);
const id: Int64 = note.id;

const room = RoomTable.open(RoomFlatBuffers.encode({ notes: [note], members: { ada: init.author } }));
const notes: Vector<NoteTable> = room.notes;

export const buffers: (ArrayBuffer | undefined)[] = [note.attachment.buffer, notes.at(0)?.attachment.buffer];

export const results = [
  String(id),
  NoteJson.stringify(note, { style: "plain" }),
  notes.at(0)?.author?.name,
  room.members.find("ada")?.value?.name,
];

export function isRefusal(error: unknown): boolean {
  return error instanceof TriwireError && error.kind === "malformed";
}

export function mistakes(): unknown[] {
  return [
    // @ts-expect-error A field is mistyped.
    NoteProtobuf.encode({ txet: "" }),
    // @ts-expect-error An integer is not a string.
    NoteProtobuf.encode({ id: "7" }),
    // @ts-expect-error Bytes are not an array.
    NoteProtobuf.encode({ attachment: [1] }),
    // @ts-expect-error A message may be absent.
    note.author.name,
    // @ts-expect-error It may be a bigint.
    Math.abs(note.id),
    // @ts-expect-error There is no such style.
    NoteJson.parse("{}", { style: "flatc" }),
    // @ts-expect-error A framing is imported, and not named.
    NoteProtobuf.decodeStream(new Uint8Array(), { framing: "be32" }),
    // @ts-expect-error A header is only read.
    NoteProtobuf.encodeStream([], { framing: be32, header: confluent([0]) }),
    // @ts-expect-error The keys are strings.
    room.members.find(7),
    // @ts-expect-error A table is only read.
    (room.notes = notes),
  ];
}
