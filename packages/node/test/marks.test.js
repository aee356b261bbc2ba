/** The marks of an inferred schema mean the same as in the Rust engine. */

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { inline } from "./support/subject.js";
import { schema } from "./support/schemas.js";

const SAMPLES = [
  '{"rows":[[1.5,0.10000000000000002],[]],"many":[null,true,-1,-9007199254740993,18446744073709551615,0.5,"é",[],{}]}',
  '{"opens":[{"small_id":1,"sizes":[0.5],"smallId":2},{"sizes":[],"small_id":9007199254740993},{"next":{"next":null}}]}',
  '{"opens":[{"__proto__":1,"triwire_others":"x"}]}',
];

for (const name of ["marked.proto", "marked.fbs"]) {
  const subject = await schema(name);
  const wide = `{"one":{"":[${'"é",0.1,70000,'.repeat(100)}-129],"b":{"b":false},"ba":1e+300,"c":2.0,"é":-0.0},"opens":[{"sizes":[0.5,9007199254740993]}]}`;
  const samples = name.endsWith(".fbs") ? [...SAMPLES, wide] : SAMPLES;

  describe(name, () => {
    test("JSON comes back with no option, and has the engine's bytes", () => {
      const stored = subject.rust("plain", "protobuf", samples);
      samples.forEach((sample, index) => {
        assert.deepEqual([...subject.protobuf.encode(subject.json.parse(sample))], [...stored[index]]);
        assert.equal(subject.json.stringify(subject.protobuf.decode(stored[index])), sample);
      });
    });

    test("no number is rounded", () => {
      for (const number of ["1.000000000000000001", "9007199254740993.0", "18446744073709551617", "1e-400"]) {
        assert.throws(() => subject.json.parse(`{"rows":[[${number}]]}`), /triwire_exact/);
        assert.throws(() => subject.json.parse(`{"one":${number}}`), /triwire_exact/);
      }
      assert.throws(() => subject.json.parse('{"opens":[{"x":1,"x":2}]}'), /twice/);
      const doubles = "[[0.10000000000000001,-65.613616999999977,1e23,5e-324,1.00000762939453125]]";
      assert.deepEqual(subject.json.parse(`{"rows":${doubles}}`).rows[0].items, JSON.parse(doubles)[0]);
    });
  });
}

test("a damaged FlexBuffer is an error, or some value", async () => {
  const { json } = await schema("marked.fbs");
  const { value } = json.parse('{"one":{"a":[1,"xy",0.5,{"b":[]}],"c":70000}}').one;
  let refused = 0;
  for (let at = 0; at < 256 * value.length; at++) {
    try {
      json.stringify({ one: { value: value.with(at >> 8, at & 255) } });
    } catch (error) {
      assert.equal(error.name, "TriwireError");
      refused++;
    }
  }
  assert(refused > 1000);
});

test("a time loses no offset", async () => {
  const { json } = await inline(
    "proto",
    `syntax = "proto3"; import "google/protobuf/timestamp.proto";
     message M { reserved "triwire_plain", "triwire_exact"; google.protobuf.Timestamp at = 1; }`,
  );
  const parse = (zone) => json.parse(`{"at":"1970-01-01T10:00:00${zone}"}`);
  assert.deepEqual(parse("+00:00"), parse("Z"));
  assert.throws(() => parse("+10:00"), /triwire_exact/);
});
