#!/usr/bin/env node
// Answers the conformance runner with generated JavaScript. Requests come on standard input and responses go to
// standard output, each after its length in four bytes.

import { pathToFileURL } from "node:url";

const suite = await import(pathToFileURL(process.env.CONFORMANCE_MODULE));
const { ConformanceRequestProtobuf, ConformanceResponseProtobuf, TestCategory, WireFormat } = suite;

/** Where several packages have a type of one name, each goes by its full name. */
function codecs(type) {
  const names = [type.replaceAll(".", "_"), type.split(".").at(-1)];
  const name = names.find((name) => `${name}Protobuf` in suite);
  return { protobuf: suite[`${name}Protobuf`], json: suite[`${name}Json`] };
}

/** Any other error than the package's is a failure, whatever the runner expects. */
function refusal(kind, error) {
  return error.name === "TriwireError" ? { [kind]: error.message } : { runtime_error: error.stack };
}

function answer(request) {
  // The runner asks which tests are expected to fail.
  if (request.message_type === "conformance.FailureSet") return { protobuf_payload: new Uint8Array(0) };
  const { protobuf_payload: bytes, json_payload: text, requested_output_format: format } = request;
  if ((bytes ?? text) === undefined || (format !== WireFormat.PROTOBUF && format !== WireFormat.JSON)) {
    return { skipped: "generated code has no text format" };
  }
  const { protobuf, json } = codecs(request.message_type);
  const ignoreUnknown = request.test_category === TestCategory.JSON_IGNORE_UNKNOWN_PARSING_TEST;
  let message;
  try {
    message = bytes === undefined ? json.parse(text, { ignoreUnknown }) : protobuf.decode(bytes);
  } catch (error) {
    return refusal("parse_error", error);
  }
  try {
    if (format === WireFormat.JSON) return { json_payload: json.stringify(message) };
    return { protobuf_payload: protobuf.encode(message) };
  } catch (error) {
    return refusal("serialize_error", error);
  }
}

let held = Buffer.alloc(0);
for await (const chunk of process.stdin) {
  held = Buffer.concat([held, chunk]);
  for (
    let end;
    held.length >= 4 && held.length >= (end = 4 + held.readUint32LE());
    held = held.subarray(end)
  ) {
    const response = ConformanceResponseProtobuf.encode(
      answer(ConformanceRequestProtobuf.decode(held.subarray(4, end))),
    );
    const length = Buffer.alloc(4);
    length.writeUint32LE(response.length);
    process.stdout.write(Buffer.concat([length, response]));
  }
}
