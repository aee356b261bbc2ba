/** Input that is large, or that grows when it is read. Each job has its schema, its outcome and its most MiB. */

import { concat, hex, varint, words } from "./bytes.js";

const columns = (type, count = 150) =>
  Array.from({ length: count }, (_, at) => `${type} c${at} = ${at + 2};`).join(" ");
const sheet = (type, count) =>
  `syntax = "proto3"; message M { repeated Row rows = 1; } message Row { int32 id = 1; ${columns(type, count)} }`;
const repeated = (digits, count) => Buffer.alloc((digits.length / 2) * count, digits, "hex");
const MASK =
  'syntax = "proto3"; message M { bytes a = 1; repeated bool b = 2; repeated sint32 c = 3; repeated int32 d = 4; }';
const REFUSED = { outcome: "expansionLimit", most: 1024 };

/** A root whose vector holds `count` times the offset of what follows. */
function sharing(count) {
  const offsets = Buffer.alloc(4 * count);
  for (let at = 0; at < count; at++) offsets.writeInt32LE(4 * (count - at), 4 * at);
  return concat(words(12), hex("0600 0800 0400 0000"), words(8, 4, count), offsets);
}

function mask(tag) {
  const head = [tag, ...varint(60e6)];
  const bytes = new Uint8Array(head.length + 60e6).fill(1);
  bytes.set(head);
  return bytes;
}

function heap() {
  globalThis.gc();
  return process.memoryUsage().heapUsed;
}

export const JOBS = {
  ...Object.fromEntries(
    ["double", "bytes", "repeated int32", "map<int32, int32>"].map((type) => [
      `sparse rows of ${type}`,
      {
        proto: sheet(type),
        run({ MProtobuf }) {
          const { rows } = MProtobuf.decode(repeated("0a020801", 200_000));
          return [rows.length, rows.at(-1).id, Object.keys(rows.at(-1).c149).length];
        },
        outcome: [200_000, 1, 0],
        most: 700,
      },
    ]),
  ),
  "sparse rows in a FlatBuffer, a batch and JSON, with a last one that is not": {
    proto: sheet("repeated int32"),
    run({ MFlatBuffers, MJson, RowProtobuf }) {
      const rows = [...Array(50_000).fill({ id: 1 }), { c7: [1, 2] }];
      return [
        () => MFlatBuffers.decode(MFlatBuffers.encode({ rows })).rows,
        () => MJson.parse(JSON.stringify({ rows })).rows,
        () => RowProtobuf.decodeStream(RowProtobuf.encodeStream(rows)),
      ].map((read) => {
        const all = read();
        all[0].c7.push(3);
        return [all[1].c7, all.at(-1).c7, Object.isFrozen(all.at(-1).c8)];
      });
    },
    outcome: Array(3).fill([[], [1, 2], true]),
    most: 1024,
  },
  ...Object.fromEntries(
    Object.entries({ a: 1, b: true, c: -1, d: 1 }).map(([field, last], at) => [
      `a mask of 60 MB in field ${field}`,
      {
        proto: MASK,
        run({ MProtobuf }) {
          const list = MProtobuf.decode(mask(8 * at + 10))[field];
          return [list.length, list.at(-1)];
        },
        outcome: [60e6, last],
        most: 800,
      },
    ]),
  ),
  "a mask of 60 MB in a FlatBuffer": {
    fbs: "table M { all:[bool]; }",
    run({ MFlatBuffers }) {
      const bytes = Buffer.alloc(24 + 60e6, 1);
      bytes.set(concat(words(12), hex("0600 0800 0400 0000"), words(8, 4, 60e6)));
      return MFlatBuffers.decode(bytes).all.lastIndexOf(true);
    },
    outcome: 60e6 - 1,
    most: 800,
  },
  "a shared string": {
    fbs: "table M { all:[string]; }",
    run: ({ MFlatBuffers }) =>
      MFlatBuffers.decode(concat(sharing(500_000), words(2000), "a".repeat(2000), words(0))).all.length,
    outcome: 500_000,
    most: 200,
  },
  "a shared mesh": {
    fbs: "table V { all:[float]; } table M { all:[V]; }",
    run({ MFlatBuffers }) {
      const root = sharing(2000);
      return MFlatBuffers.decode(concat(root, words(root.length - 4, 4, 3000), repeated("0000c03f", 3000)))
        .all[1999].all[2999];
    },
    outcome: 1.5,
    most: 300,
  },
  "a FlatBuffer at the start of 2.5 GB, and a vector64 that fills the rest": {
    fbs: "table M { id:int; first:[ubyte] (vector64); last:[ubyte] (vector64); }",
    run({ MFlatBuffers, MTable }) {
      const bytes = Buffer.alloc(2.5e9);
      bytes.set(MFlatBuffers.encode({ id: 7 }));
      const small = [MTable.open(bytes).id, MFlatBuffers.decode(bytes).id];
      // The vector at 48 has 2.4 GB, and the other lies after it.
      bytes.set(
        concat(
          words(20),
          hex("0a00 1400 0000 0400 0c00 0000 0000 0000"),
          words(16, 24, 0, 2.45e9 | 0, 0, 0, 0, 2.4e9 | 0, 0),
        ),
      );
      bytes.set([2, 0, 0, 0, 0, 0, 0, 0, 8, 9], 32 + 2.45e9);
      const { first, last } = MTable.open(bytes);
      bytes.writeUint16LE(0, 10);
      return [...small, first.length, ...last, ...MFlatBuffers.decode(bytes).last];
    },
    outcome: [7, 7, 2.4e9, 8, 9, 8, 9],
    most: 200,
  },
  "a kept string lets go of its message": {
    proto: 'syntax = "proto3"; message M { string id = 1; bytes rest = 2; }',
    run(generated) {
      const [before, rest] = [heap(), new Uint8Array(6000)];
      const kept = [generated.MProtobuf, generated.MFlatBuffers].flatMap(({ encode, decode }) =>
        Array.from(
          { length: 20_000 },
          (_, at) => decode(encode({ id: `${at}`.padStart(10 + (at % 60)), rest })).id,
        ),
      );
      return (heap() - before) / kept.length < 250;
    },
    outcome: true,
    most: 300,
  },
  "a table that is shared 2^60 times": {
    fbs: "table M { left:M; right:M; }",
    run({ MFlatBuffers }) {
      const tables = Array.from({ length: 60 }, (_, at) => words(12 + 12 * at, 8, 4));
      return MFlatBuffers.decode(
        concat(words(16), hex("0800 0c00 0400 0800 0400 0400"), ...tables, words(724)),
      );
    },
    ...REFUSED,
  },
  "a shared vector of bigints": {
    fbs: "table V { all:[ulong]; } table M { all:[V]; }",
    run({ MFlatBuffers }) {
      const root = sharing(100_000);
      return MFlatBuffers.decode(concat(root, words(root.length - 4, 4, 3000), repeated("ff", 24_000)));
    },
    ...REFUSED,
  },
  ...Object.fromEntries(
    [["double"], ["bytes"], ["repeated int32"], ["string", 1100]].map(([type, count]) => [
      `a flood of empty rows of ${type}`,
      {
        proto: sheet(type, count),
        run: ({ MProtobuf }) => MProtobuf.decode(repeated("0a00", 4e6)),
        ...REFUSED,
      },
    ]),
  ),
  "a flood of empty rows after one with a fraction in every column": {
    proto: sheet("double"),
    run({ MProtobuf }) {
      const row = Object.fromEntries(Array.from({ length: 150 }, (_, at) => [`c${at}`, 0.5]));
      return MProtobuf.decode(concat(MProtobuf.encode({ rows: [row] }), repeated("0a00", 4e6)));
    },
    ...REFUSED,
  },
  "a flood of empty records": {
    proto: sheet("string"),
    run: ({ RowProtobuf }) => RowProtobuf.decodeStream(new Uint8Array(8e6)),
    ...REFUSED,
  },
  "a flood of empty rows in JSON": {
    proto: sheet("string"),
    run: ({ MJson }) => MJson.parse(`{"rows":[${"{},".repeat(2.7e6)}{}]}`),
    ...REFUSED,
  },
};
