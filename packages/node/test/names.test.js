/** What an exported name means, and names that TypeScript has a use for. */

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { generate, newFolder, run, TSC } from "./support/tools.js";
import { STRICT } from "./support/types.js";

const RUNTIME = new URL("support/runtime.js", import.meta.url).href;
const FILES = {
  im: "package im; message User {} message Note {}",
  admin: "package admin; message User {}",
  bare: "message User {}",
  own: 'package own; import "im.proto"; message User {}',
  both: 'import "im.proto"; import "admin.proto"; message Both {}',
  user: 'import "im.proto"; message Uses {}',
  other: "package other; message Other {}",
  suffix: "package suffix; enum NoteJson { A = 0; }",
  dots: "package a.b; message User {}",
  lines: "package a_b; message User {}",
};
const folder = newFolder();
for (const [name, text] of Object.entries(FILES)) {
  writeFileSync(join(folder, `${name}.proto`), `syntax = "proto3"; ${text}`);
}

/** The JSON codecs whose names match, and their types. */
async function exported(files, pattern) {
  const [first, ...others] = files.map((name) => join(folder, `${name}.proto`));
  const module = await import(pathToFileURL(generate(first, [...others, "--runtime", RUNTIME])));
  const names = Object.keys(module).filter((name) => pattern.test(name) && module[name].shape);
  return Object.fromEntries(names.map((name) => [name, module[name].shape.name]));
}

for (const [files, expected, pattern = /User/] of [
  ["im other", { UserJson: "im.User" }],
  ["im admin", { im_UserJson: "im.User", admin_UserJson: "admin.User" }],
  ["im bare", { im_UserJson: "im.User", UserJson$: "User" }],
  ["own other", { UserJson: "own.User", im_UserJson: "im.User" }],
  ["both", { im_UserJson: "im.User", admin_UserJson: "admin.User" }],
  ["user admin", { im_UserJson: "im.User", admin_UserJson: "admin.User" }],
  ["dots lines", { a$$b$$UserJson: "a.b.User", a_b$$UserJson: "a_b.User" }],
  ["im suffix", { NoteJson$: "im.Note" }, /Note/],
]) {
  test(`the names for ${files}, in any order`, async () => {
    assert.deepEqual(await exported(files.split(" "), pattern), expected);
    assert.deepEqual(await exported(files.split(" ").reverse(), pattern), expected);
  });
}

const WORDS =
  `constructor toString valueOf hasOwnProperty isPrototypeOf propertyIsEnumerable toLocaleString __proto__
  __defineGetter__ __esModule prototype length name toJSON then open opened new get set readonly static async accessor
  declare abstract type of out is satisfies using module namespace require exports global globalThis default delete
  this undefined NaN Infinity any unknown never object symbol bigint number keyof infer unique await yield let eval
  arguments Object Array ArrayBuffer ArrayBufferLike Uint8Array Error Function Symbol Promise Record Iterable Boolean
  Number String Math Date Map Codec Vector Int64 Limits tw m r v empties`.split(/\s+/);

test("no name of a field, a type or a value breaks the module, its declarations or their use", async () => {
  const fields = (type) => WORDS.map((word, at) => `${type} ${word} = ${at + 1};`).join(" ");
  const schemas = {
    "fields.proto": `syntax = "proto2"; message M { ${fields("optional bytes")} } message L { ${fields("repeated M")} }
      message O { oneof chosen { ${fields("int32")} } } ${WORDS.map((word, at) => `message In${at} { enum E { ${word} = 0; } }`).join(" ")}`,
    "types.proto": `syntax = "proto3"; message M { map<int32, bytes> a = 1; }
      ${WORDS.map((word) => `message ${word} { .${word} a = 1; }`).join(" ")}`,
    "enums.proto": `syntax = "proto2"; message M { optional bytes a = 1 [default = "a"]; }
      ${WORDS.map((word, at) => `enum ${word} { V${at} = 0; }`).join(" ")}`,
    "tables.fbs": `struct S { ${WORDS.map((word) => `${word}:int;`).join(" ")} } table T {}
      union U { ${WORDS.map((word) => `${word}:T`)} } table M { s:S; u:U; } root_type M;`,
  };
  const project = newFolder();
  for (const [name, text] of Object.entries(schemas)) {
    writeFileSync(join(project, name), text);
    const { MProtobuf } = await import(pathToFileURL(generate(join(project, name), [], project)));
    assert.equal(MProtobuf.encode(MProtobuf.decode(new Uint8Array(0))).length, 0);
  }
  writeFileSync(
    join(project, "use.mts"),
    `import * as fields from "./fields.mjs"; import * as tables from "./tables.mjs";
    import * as types from "./types.mjs"; import * as enums from "./enums.mjs";
    const bytes = fields.MProtobuf.encode({});
    fields.LProtobuf.encode({ toString: [{ valueOf: bytes }, fields.MProtobuf.decode(bytes)] });
    fields.OJson.stringify({ constructor: 1 });
    tables.MFlatBuffers.encode({ s: { get: 1 }, u: { new: {} } });
    new Blob([types.MProtobuf.decode(bytes).a[1], enums.MDefaults.a, fields.MTable.open(bytes).name ?? ""]);
    // @ts-expect-error It holds bytes.
    fields.MProtobuf.encode({ toString: 1 });
    // @ts-expect-error It holds a number.
    fields.OProtobuf.encode({ constructor: "a" });`,
  );
  const compilerOptions = { ...STRICT, lib: ["es2022", "dom"], noEmit: true };
  writeFileSync(join(project, "tsconfig.json"), JSON.stringify({ compilerOptions, files: ["use.mts"] }));
  run(process.execPath, [TSC, "-p", project]);
});
