/** A page in Chromium, under a policy that allows only its own scripts. */

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { deflateSync, gzipSync } from "node:zlib";
import { concat, grpcFrame, joinRecords } from "../support/bytes.js";
import { load } from "../support/subject.js";
import { generate, newFolder, PACKAGE } from "../support/tools.js";

const SCHEMA = join(PACKAGE, "test/schemas/chat.proto");
const TEXT = "é語😀 and more. ".repeat(20);
const ROOMS = [
  `{"notes":[{"id":"-9223372036854775808","kind":"PICTURE","attachment":"AQI="},{"text":"${TEXT}"}]}`,
  '{"members":{"__proto__":{"name":"Ada"}}}',
];

const HEADERS = {
  "Content-Security-Policy": "default-src 'none'; script-src 'self'; connect-src 'self'",
  // These two allow shared memory, which a browser's text decoder does not take.
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Embedder-Policy": "require-corp",
};
const FLAGS = `--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
  --disable-component-update --disable-sync`.split(/\s+/);

/** Serves the files on the loopback address, and returns what their page posts. */
async function visit(files, signal) {
  const server = createServer(async (request, response) => {
    if (request.method === "POST") server.emit("outcome", await json(request));
    const type = request.url === "/" ? "text/html" : "text/javascript";
    response.writeHead(files.has(request.url) ? 200 : 404, { ...HEADERS, "Content-Type": type });
    response.end(files.get(request.url));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  // Chromium refuses to start its sandbox as root.
  const flags = [
    ...FLAGS,
    `--user-data-dir=${newFolder()}`,
    ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
  ];
  const url = `http://127.0.0.1:${server.address().port}/`;
  const browser = spawn(process.env.CHROMIUM ?? "chromium", [...flags, url], { stdio: "ignore" });
  const ended = once(browser, "exit").then(() => assert.fail("Chromium has ended"));
  try {
    const [outcome] = await Promise.race([once(server, "outcome", { signal }), ended]);
    return outcome;
  } finally {
    browser.kill();
    server.close().closeAllConnections();
  }
}

test("the codecs work in a page that may not evaluate code", async () => {
  const subject = await load(SCHEMA, "chat.Room");
  const records = subject.rust("proto", "protobuf", ROOMS);
  const runtime = join(PACKAGE, "dist/esm");
  const scripts = readdirSync(runtime, { recursive: true }).filter((file) => file.endsWith(".js"));
  const files = new Map([
    ["/", '<!doctype html><script type="module" src="/page.js"></script>'],
    ["/page.js", readFileSync(join(PACKAGE, "test/page/page.js"))],
    ["/chat.mjs", readFileSync(generate(SCHEMA, ["--runtime", "/runtime/v1.js"]))],
    ["/rooms", joinRecords("protobuf", records)],
    [
      "/call",
      concat(
        grpcFrame(1, gzipSync(records[0])),
        grpcFrame(1, deflateSync(records[1])),
        grpcFrame(0x80, "grpc-status: 0"),
      ),
    ],
    ...scripts.map((file) => [`/runtime/${file}`, readFileSync(join(runtime, file))]),
  ]);
  const { flatbuffers, ...outcome } = await visit(files, AbortSignal.timeout(60_000));
  assert.deepEqual(outcome, {
    json: ROOMS,
    call: ROOMS,
    protobuf: [...records[0]],
    decoded: ROOMS[0],
    inPlace: TEXT,
    resizable: TEXT,
    wrongType: "notes[0].text",
    evaluation: "EvalError",
  });
  assert.deepEqual(subject.rust("flatbuffers", "proto", [flatbuffers]), [ROOMS[0]]);
});
