// Native JSON, and a stringifier that is compiled from a schema.

import type { ObjectSchema, Schema } from "fast-json-stringify";
import { type Contender, contender, type Operation } from "../contender.js";
import type { Field, Message, Plain } from "../model.js";
import type { Samples } from "../samples.js";

/** A string is always owned, so both do the same work. */
const ENCODES: Operation[] = ["protobuf encode", "protobuf encode owned"];

const parse = (text: string) => JSON.parse(text) as unknown;
const stringify = (value: Plain) => JSON.stringify(value);

export function nativeJson(samples: Samples): Contender[] {
  const encodes: Operation[] = [...ENCODES, "json encode"];
  const decodes: Operation[] = ["protobuf decode", "json decode"];
  return [
    ...encodes.map((operation) =>
      contender({ operation, inputs: samples.values, step: stringify, value: parse }),
    ),
    ...decodes.map((operation) => contender({ operation, inputs: samples.json, step: parse })),
  ];
}

export async function fastJsonStringify(samples: Samples): Promise<Contender[]> {
  const { default: compile } = await import("fast-json-stringify");
  const step: (value: Plain) => string = compile(objectSchema(samples.model));
  return ENCODES.map((operation) => contender({ operation, inputs: samples.values, step, value: parse }));
}

function objectSchema(message: Message): ObjectSchema {
  const properties = message.fields.map((field): [string, Schema] => [
    field.name,
    field.repeated ? { type: "array", items: itemSchema(field) } : itemSchema(field),
  ]);
  return { type: "object", properties: Object.fromEntries(properties) };
}

function itemSchema({ message, type }: Field): Schema {
  if (message) return objectSchema(message);
  if (type === "string") return { type: "string" };
  if (type === "bool") return { type: "boolean" };
  return type === "double" || type === "float" ? { type: "number" } : { type: "integer" };
}
