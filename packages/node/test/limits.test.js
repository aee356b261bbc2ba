/** Each limit holds, at the same place as in Rust. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { concat, delimited, hex, words } from "./support/bytes.js";
import { assertRefused, attempt, walk } from "./support/compare.js";
import { schema } from "./support/schemas.js";
import { BINARY, inline, STYLES, WIRES } from "./support/subject.js";

const [proto, fbs, corners] = await Promise.all(
  ["everything.proto", "everything.fbs", "corners.proto"].map(schema),
);
const node = await inline("fbs", "table M { left:M; right:M; } root_type M;");

const LOOSE = { maxDepth: 1000, maxTableDepth: 1000 };
/** This makes the budget about 22 MiB. memory.test.js has the default. */
const SMALL = { maxSize: 100_000 };
const nest = (levels, wrap, inner) => (levels === 0 ? inner : wrap(nest(levels - 1, wrap, inner)));
const inAny = (value) => ({ any: { type_url: "x/M", value: proto.protobuf.encode(value) } });
const REQUIRED = { color: 0, count: 0, far_flag: true };

/** The ways to be deep. */
const DEEP = [
  [proto, "messages", { child: { child: {} } }],
  [proto, "a group", { child: { group: { id: 1 } } }],
  [proto, "a map of messages", { children: { a: { children: { b: {} } } } }],
  [proto, "a map of numbers", { child: { by_bool: { true: 1 } } }],
  [proto, "repeated bytes", { child: { blobs: [new Uint8Array(1)] } }],
  [proto, "a Timestamp", { child: { timestamp: {} } }],
  [
    proto,
    "a Value",
    { value: { list_value: { values: [{ struct_value: { fields: { a: { bool_value: true } } } }] } } },
  ],
  [proto, "an Any", inAny(inAny({ child: {} }))],
  [proto, "numbers above 1023", { child: { child: { far_child: { child: { far_map: { a: 1 } } } } } }],
  [corners, "a MessageSet", { ...REQUIRED, set: { "[old.far_pair]": { left: 1, right: "" } } }],
  [fbs, "unions", { thing: { M: { things: [{ M: { thing: { Text: "a" } } }] } } }],
  [fbs, "structs", { child: { grid: { corner: { x: 1 } } } }],
];

/** The least limit that the call is within. */
function least(name, call) {
  for (let limit = 0; ; limit++) {
    const { error } = attempt(() => call({ [name]: limit }));
    if (error === undefined) return limit;
    assert.equal(error.kind, "depthLimit");
  }
}

function assertSameBoundary(subject, wire, input, name, limit) {
  const flag = name === "maxDepth" ? "--max-depth" : "--max-table-depth";
  const objection = (at) => subject.objection(wire, wire, input, [`${flag}=${at}`]);
  assert.equal(objection(limit), undefined, `${wire} at ${limit}`);
  if (limit > 1) assert.match(objection(limit - 1) ?? `${wire} is within ${limit - 1}`, /limit/);
}

for (const [subject, way, value] of DEEP) {
  test(`depth through ${way}`, () => {
    const limits = WIRES.map((wire) => [wire, wire === "flatbuffers" ? "maxTableDepth" : "maxDepth"]);
    if (way.includes("1023")) limits.push(["flatbuffers", "maxDepth"]);
    for (const [wire, name] of limits) {
      const input = subject.write(wire, value);
      const limit = least(name, (options) => subject.read(wire, input, options));
      assert.equal(
        least(name, (options) => subject.write(wire, value, options)),
        limit,
        wire,
      );
      assertSameBoundary(subject, wire, input, name, limit);
      if (wire !== "flatbuffers") continue;
      assert.equal(
        least(name, (options) => walk(subject.json.shape, subject.table.open(input, options))),
        limit,
      );
    }
  });
}

test("depth through what is skipped", () => {
  const groups = hex("e307*5 e407*5");
  assertSameBoundary(proto, "protobuf", groups, "maxDepth", 5);
  assert.equal(
    least("maxDepth", (options) => proto.protobuf.decode(groups, options)),
    5,
  );
  for (const json of ['{"child":{"other":[{"a":[[[1]]]},[]]}}', '{"child":{"child":{"other":1}}}']) {
    const limit = least("maxDepth", (options) => proto.json.parse(json, { ignoreUnknown: true, ...options }));
    const objection = (at) =>
      proto.objection("proto", "protobuf", json, ["--ignore-unknown", `--max-depth=${at}`]);
    assert.deepEqual([objection(limit), /limit/.test(objection(limit - 1))], [undefined, true]);
  }
});

test("the defaults are 100 messages below the root, and 64 tables with it", () => {
  for (const wire of WIRES) {
    const levels = wire === "flatbuffers" ? 63 : 100;
    const [within, beyond] = [levels, levels + 1].map((count) => nest(count, (left) => ({ left }), {}));
    assert.ok(node.read(wire, node.write(wire, within)).left);
    const expected = {
      kind: "depthLimit",
      path: Array(levels + 1)
        .fill("left")
        .join("."),
    };
    assertRefused(() => node.write(wire, beyond), expected);
    assertRefused(() => node.read(wire, node.write(wire, beyond, LOOSE)), expected);
  }
});

/** In each table `left`, and with `isShared` also `right`, points at the next. */
function chain(tables, isShared) {
  const header = concat(words(16), hex(`0800 0c00 0400 ${isShared ? "08" : "00"}00 0400 0400`));
  const body = Array.from({ length: tables }, (_, index) => words(12 + 12 * index, 8, 4));
  return concat(header, Buffer.concat(body), words(4 + 12 * tables));
}

test("a limit beyond the stack is still an error of depth", () => {
  const [limits, expected] = [{ maxDepth: Infinity, maxTableDepth: Infinity }, { kind: "depthLimit" }];
  const cycle = {};
  cycle.left = cycle;
  for (const wire of WIRES) {
    assertRefused(() => node.write(wire, cycle), expected);
    assertRefused(() => node.write(wire, cycle, limits), expected);
  }
  assertRefused(() => node.flatbuffers.decode(chain(100_000, false), limits), expected);
  assertRefused(() => node.protobuf.decode(hex("1b*100000"), limits), expected);
  assertRefused(
    () => node.json.parse(`${'{"left":'.repeat(100_000)}{}${"}".repeat(100_000)}`, limits),
    expected,
  );
});

test("size", () => {
  for (const wire of WIRES) {
    for (const value of [{ text: "abc" }, { strings: Array(20_000).fill("0123456789") }]) {
      const input = proto.write(wire, value);
      const [within, beyond] = [{ maxSize: input.length }, { maxSize: input.length - 1 }];
      assert.deepEqual(proto.write(wire, proto.read(wire, input, within), within), input);
      assertRefused(() => proto.write(wire, value, beyond), { kind: "sizeLimit" });
      assertRefused(() => proto.read(wire, input, beyond), { kind: "sizeLimit" });
    }
  }
});

test("a value that holds the same parts over and over stops at the limit on size", () => {
  const bomb = nest(60, (inner) => ({ left: inner, right: inner }), {});
  for (const wire of WIRES)
    assertRefused(() => node.write(wire, bomb, { maxSize: 1 << 18 }), { kind: "sizeLimit" });
});

test("shared tables are read until they expand too far", () => {
  assert.ok(node.flatbuffers.decode(chain(14, true)).right.left.right);
  assertRefused(() => node.flatbuffers.decode(chain(60, true), SMALL), { kind: "expansionLimit" });
  assertRefused(() => node.flatbuffers.decode(chain(14, true), { maxExpansion: 1, maxSize: 1000 }), {
    kind: "expansionLimit",
    message: /maxExpansion/,
  });
  assert.ok(node.table.open(chain(60, true)).right.left.right);
});

test("a shared string or vector counts at every visit", async () => {
  const [count, size] = [5000, 50_000];
  const offsets = Array.from({ length: count }, (_, index) => 4 * (count - index));
  const root = concat(words(12), hex("0600 0800 0400 0000"), words(8, 4, count, ...offsets));
  const strings = await inline("fbs", "table M { all:[string]; }");
  const shared = concat(root, words(size), "a".repeat(size), words(0));
  assert.equal(strings.flatbuffers.decode(shared).all[count - 1], "a".repeat(size));
  assertRefused(() => strings.flatbuffers.decode(shared, SMALL), { kind: "expansionLimit" });
  for (const element of ["ubyte", "bool"]) {
    const vectors = await inline("fbs", `table V { all:[${element}]; } table M { all:[V]; }`);
    const bytes = concat(root, words(root.length - 4, 4, size), new Uint8Array(size));
    assertRefused(() => vectors.flatbuffers.decode(bytes, SMALL), { kind: "expansionLimit" });
  }
});

test("a flood of empty messages meets the limit on expansion", async () => {
  const large = await schema("large.fbs");
  const slabs = concat(...Array(2000).fill(delimited(2, delimited(8, ""))));
  assertRefused(() => large.protobuf.decode(slabs, SMALL), { kind: "expansionLimit" });
  for (const style of STYLES) {
    const json = `{"children":[${Array(2000).fill('{"slab":{}}')}]}`;
    assertRefused(() => large.read(style, json, SMALL), { kind: "expansionLimit" });
  }
});

test("the records of a batch share one limit on expansion, and those of readStream do not", async () => {
  const records = new Uint8Array(100_000);
  assertRefused(() => fbs.protobuf.decodeStream(records, SMALL), { kind: "expansionLimit" });
  let count = 0;
  for await (const record of fbs.protobuf.readStream([records], SMALL)) count += +record.a_bool;
  assert.equal(count, records.length);
});

test("the content of an Any has what those around it have left", () => {
  const children = Object.fromEntries(Array.from({ length: 2000 }, (_, index) => [index, {}]));
  const wrap = (value) => inAny({ ...value, children });
  const limits = { maxSize: 1 << 20, maxExpansion: 4 };
  assert.ok(proto.json.stringify(wrap({}), limits));
  assertRefused(() => proto.json.stringify(nest(10, wrap, {}), limits), { kind: "expansionLimit" });
});

test("a limit that is no number is the caller's mistake", () => {
  for (const wire of [...BINARY, "proto"]) {
    for (const maxDepth of [-1, NaN, "7"])
      assert.throws(() => node.write(wire, {}, { maxDepth }), RangeError);
  }
  assert.throws(() => node.json.parse("{}", { style: "flatc" }), RangeError);
});
