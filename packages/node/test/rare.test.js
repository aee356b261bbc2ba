/** Input that chance is unlikely to make gets the verdict of the Rust engine. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { hex } from "./support/bytes.js";
import { RICH, schema } from "./support/schemas.js";
import { inline, STYLES } from "./support/subject.js";
import { REPOSITORY } from "./support/tools.js";
import { assertSameVerdicts } from "./support/verdicts.js";

function check(subject, lines) {
  const isJson = (line) => /^[{[]/.test(line);
  for (const style of STYLES) {
    for (const ignoreUnknown of [false, true]) {
      const { accepted, refused } = assertSameVerdicts(subject, style, lines.filter(isJson), ignoreUnknown);
      assert.ok(accepted > 0 && refused > 0);
    }
  }
  return lines.filter((line) => !isJson(line)).map(hex);
}

for (const name of RICH) {
  test(`the engine's rare inputs for ${name}`, async () => {
    const path = join(REPOSITORY, `crates/triwire-tests/tests/generated/rare/${name}.txt`);
    const subject = await schema(name);
    const binary = check(subject, readFileSync(path, "utf8").trim().split("\n"));
    assert.ok(assertSameVerdicts(subject, "protobuf", binary).accepted > 0);
  });
}

/** Each value in each field. */
function crossed(fields, values) {
  return fields.split(" ").flatMap((field) => values.split(" ").map((value) => `{"${field}":${value}}`));
}

const NUMBERS =
  String.raw`0 -0 -0.0 1.0 1.5 1e2 1E+2 100e-2 1e-400 1e400 -1 "1" "01" "+1" "1." "0x1" "" "1e2" "-0"
  2147483648 4294967296 9007199254740991 9007199254740993 -9007199254740993 9007199254740993.0 9007199254740993.5
  9.007199254740993e15 9223372036854775807 9223372036854775808 -9223372036854775808 -9223372036854775809
  18446744073709551615 18446744073709551616 "18446744073709551615" 1e19 1e20 3.4028235e38 3.4028236e38 "NaN" "nan"
  "\udc001" "\uDC001" true null [] {} 1.00000000000000000001 4503599627370497.5 1.2345678900000000001e8 10000000000000000001e-19 0.99999999999999999999 "__proto__" "toString"`.replace(
    /\s+/g,
    " ",
  );

test("numbers in JSON", async () => {
  const fields = "an_int32 an_int64 a_uint32 a_uint64 a_float a_double open closed value text a_bool";
  check(await schema("everything.proto"), crossed(fields, NUMBERS));
  check(await schema("everything.fbs"), crossed("a_byte a_ulong level flags", NUMBERS));
});

test("a key that is given twice is refused, and text that only looks so is not", async () => {
  check(await schema("everything.proto"), [
    '{"text":"a","text":"b"}',
    '{"text":"a", "t\\u0065xt" : "a"}',
    '{"child":{"ints":[1]},"child":{}}',
    '{"children":{"a":{},"b":{"text":"1"},"a":{}}}',
    '{"value":{"a":1,"a":2}}',
    '{"value":[{"a":1},{"a":{"a":2}}],"text":"\\"text\\": {\\"a\\" :1,\\"a\\":1} \\\\"}',
    '{"any":{"@type":"x/M","@type":"x/M"}}',
    '{"any":{"@type":"x/M","text":"a","text":"b"}}',
  ]);
  const { json } = await schema("everything.proto");
  const twice = '{"any":{"@type":"x/google.protobuf.Duration","value":"1s","value":"2s"}}';
  assert.throws(() => json.parse(twice, { ignoreUnknown: true }), /twice/);
});

test("a 32-bit float is rounded once, and printed so that every reader gets it back", async () => {
  const { json } = await schema("everything.proto");
  const [below, above] = new Float32Array(Uint32Array.of(0x15ae43fd, 0x15ae43fe).buffer);
  assert.equal(json.parse('{"aFloat":7.038531e-26}').a_float, below);
  assert.equal(json.parse('{"aFloat":-16777217.000000000001}').a_float, -16777218);
  assert.equal(json.parse('{"aFloat":16777217}').a_float, 16777216);
  for (const a_float of [below, above]) {
    const text = json.stringify({ a_float });
    assert.deepEqual([json.parse(text).a_float, Math.fround(JSON.parse(text).aFloat)], [a_float, a_float]);
  }
});

test("a whole float of a bare choice stays a float", async () => {
  const { json } = await inline(
    "proto",
    'syntax = "proto3"; message M { reserved "triwire_bare"; oneof o { int64 whole = 2; double real = 4; } }',
  );
  for (const [text, value] of [
    ["3.0", { real: 3 }],
    ["3", { whole: 3 }],
    ["NaN", { real: NaN }],
    ["-Infinity", { real: -Infinity }],
    ["1e+21", { real: 1e21 }],
  ]) {
    assert.deepEqual(json.parse(text, { style: "plain" }), value);
    assert.equal(json.stringify(value, { style: "plain" }), text);
  }
});

test("NaN and the infinities without quotes, as the engine reads and writes them", async () => {
  const subject = await inline(
    "fbs",
    `attribute triwire_bare;
    table Flex (triwire_bare) { value: [ubyte] (flexbuffer); }
    table M { flex: Flex; real: double; narrow: float; whole: int; text: string; } root_type M;`,
  );
  const [plain, lines] = [{ style: "plain" }, ['{"flex":[NaN,Infinity,{"NaN":-Infinity},"NaN","\\"NaN"]}']];
  for (const text of [...lines, '{"real":NaN,"narrow":-Infinity}']) {
    const [bytes] = subject.stream("plain", "protobuf", [text], []).outputs;
    const [printed] = subject.stream("protobuf", "plain", [bytes], []).outputs;
    assert.equal(subject.json.stringify(subject.json.parse(text, plain), plain), printed);
    assert.equal(subject.json.stringify(subject.protobuf.decode(bytes), plain), printed);
  }
  for (const text of ['{"whole":NaN}', '{"text":NaN}', '{"real":-NaN}', '{"flex":{NaN:1}}', '{"real":1e999}'])
    assert.throws(() => subject.json.parse(text, plain), { name: "TriwireError" });
  assert.throws(() => subject.json.parse('{"real":NaN}', { style: "proto" }), { kind: "malformed" });
});

test("the keys of maps in JSON", async () => {
  const keys = String.raw`0 -0 01 +1 1.0 1e1 -1 true True 4294967296 18446744073709551615 \udc001 __proto__`;
  const maps = Object.entries({ by_int: '""', by_fixed: 0, by_bool: 1, children: "{}" });
  const lines = maps.flatMap(([map, value]) =>
    keys.split(" ").map((key) => `{"${map}":{"${key}":${value}}}`),
  );
  check(await schema("everything.proto"), lines);
});

test("strings that stand for bytes and for well-known types", async () => {
  const times = `"1970-01-01T00:00:00Z" "0000-12-31T23:59:59-01:00" "0001-01-01T00:00:00+00:01" "2023-02-29T00:00:00Z"
    "2024-02-29T24:00:00Z" "2024-01-01T00:00:60Z" "2024-01-01t00:00:00z" "2024-01-01T00:00:00.Z" "2024-13-01T00:00:00Z"
    "2024-01-01T00:00:00.1234567891Z" "9999-12-31T23:59:59.999999999Z" "2024-01-01T00:00:00+24:00" ""`;
  check(await schema("everything.proto"), [
    ...crossed("timestamp", times.replace(/\s+/g, " ")),
    ...crossed("duration", '"1s" "-0s" "-0.5s" ".5s" "1.s" "+1s" "01s" "315576000001s" "1e1s" "1" "s"'),
    ...crossed("mask", '"" "a" "aB,c.dE" "a_b" "a,,b" "," "A" "é"'),
    ...crossed(
      "some_bytes",
      '"" "A" "AA" "AA=" "AA==" "AB==" "AAA=" "AAA==" "AAAA=" "=" "==" "-_+/" "A=A=" "é"',
    ),
  ]);
});
