// The shape of a workload's records. It is read from schema.proto; schema.fbs has the same shape and names.

import { readFileSync } from "node:fs";
import protobuf from "protobufjs";
import type { Workload } from "./workload.js";

export type Plain = Record<string, unknown>;

export interface Message {
  name: string;
  fields: Field[];
}

export interface Field {
  name: string;
  /** A scalar type of Protobuf, or the name of an enum or a message. */
  type: string;
  repeated: boolean;
  /** What a scalar counts as when it is absent. */
  absent: unknown;
  message?: Message;
  enumNumbers?: Record<string, number>;
}

/** The type Root, as a copy of protobufjs reflects it. */
export function reflect(library: typeof protobuf, workload: Workload): protobuf.Type {
  const { root } = library.parse(readFileSync(workload.path("schema.proto"), "utf8"), { keepCase: true });
  root.resolveAll();
  return root.lookupType("Root");
}

export function loadModel(workload: Workload): Message {
  return describeMessage(reflect(protobuf, workload));
}

function describeMessage(type: protobuf.Type): Message {
  return { name: type.name, fields: type.fieldsArray.map(describeField) };
}

function describeField(field: protobuf.Field): Field {
  const { name, type, repeated, resolvedType } = field;
  return {
    name,
    type,
    repeated,
    absent: field.long ? Number(field.typeDefault) : field.typeDefault,
    message: resolvedType instanceof protobuf.Type ? describeMessage(resolvedType) : undefined,
    enumNumbers: resolvedType instanceof protobuf.Enum ? resolvedType.values : undefined,
  };
}

/** The message and all that it holds, each once. */
export function allMessages(root: Message): Message[] {
  const nested = root.fields.flatMap((field) => (field.message ? allMessages(field.message) : []));
  return [...new Map([root, ...nested].map((message) => [message.name, message])).values()];
}

/** Replaces the names of enum values by their numbers, in place. */
export function numberEnums(message: Message, value: Plain): Plain {
  for (const { name, repeated, message: inner, enumNumbers } of message.fields) {
    const item = value[name];
    if (item === undefined || item === null) continue;
    if (inner) {
      for (const child of (repeated ? item : [item]) as Plain[]) numberEnums(inner, child);
    } else if (enumNumbers) {
      const number = (label: string) => enumNumbers[label];
      value[name] = repeated ? (item as string[]).map(number) : number(item as string);
    }
  }
  return value;
}
