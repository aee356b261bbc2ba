// Writes what a user of google-protobuf's classes would write by hand, to go from plain objects and back.

import { allMessages, type Field, type Message } from "../model.js";

export function googleGlue(root: Message): string {
  const messages = allMessages(root);
  return `import classes from "./schema_pb.cjs";
const { ${messages.map(({ name }) => name).join(", ")} } = classes;
${messages.flatMap((message) => [toMessage(message), toPlain(message)]).join("\n")}
export const encode = (value) => toMessageRoot(value).serializeBinary();
export const decode = (bytes) => toPlainRoot(Root.deserializeBinary(bytes));
`;
}

/** What follows `get` and `set` in the names of a field's methods. */
function accessor({ name, repeated }: Field): string {
  const camel = `_${name.toLowerCase()}`.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
  return repeated ? `${camel}List` : camel;
}

/** Applies one of the functions below to a field that holds messages. */
function convert({ message, repeated }: Field, prefix: string, value: string): string {
  if (!message) return value;
  return repeated ? `${value}.map(${prefix}${message.name})` : `${prefix}${message.name}(${value})`;
}

function toMessage({ name, fields }: Message): string {
  const setters = fields.map((field) => {
    const value = `value.${field.name}`;
    const converted = convert(field, "toMessage", value);
    return `if (${value} !== undefined) message.set${accessor(field)}(${converted});`;
  });
  const body = [`const message = new ${name}();`, ...setters, "return message;"];
  return `function toMessage${name}(value) {\n  ${body.join("\n  ")}\n}`;
}

function toPlain({ name, fields }: Message): string {
  const properties = fields.map(
    (field) => `${field.name}: ${convert(field, "toPlain", `message.get${accessor(field)}()`)}`,
  );
  return `const toPlain${name} = (message) => message && {\n  ${properties.join(",\n  ")}\n};`;
}
