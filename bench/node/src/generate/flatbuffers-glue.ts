// Writes what a user of flatc's classes would write by hand, to go from plain objects and back to them.

import { allMessages, type Field, type Message } from "../model.js";

export function flatBuffersGlue(root: Message): string {
  const messages = allMessages(root);
  return `import * as namespaces from "./schema.js";
const { ${messages.map(({ name }) => `${name}, ${name}T`).join(", ")} } = Object.values(namespaces)[0];
${[build, read, toObject, toPlain].flatMap((write) => messages.map(write)).join("\n")}
export const read = (buffer) => readRoot(Root.getRootAsRoot(buffer, reusedRoot));
export const pack = (builder, value) => toObjectRoot(value).pack(builder);
export const unpack = (buffer) => toPlainRoot(Root.getRootAsRoot(buffer, reusedRoot).unpack());
`;
}

const lowerCamel = (name: string) => name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
const upperCamel = (name: string) => lowerCamel(`_${name}`);
const isBigInt = (field: Field) => field.type.endsWith("64");
const isOffset = (field: Field) => field.repeated || field.message !== undefined || field.type === "string";

/** The builder encodes a string with a TextEncoder, which is slower than Buffer.from. */
const utf8 = (text: string) => `Buffer.from(${text})`;

/** Applies `convert` to a field's value, or to each of its items. */
function each(field: Field, value: string, convert: (item: string) => string): string {
  if (!field.repeated) return convert(value);
  return convert("item") === "item" ? value : `${value}.map((item) => ${convert("item")})`;
}

function build({ name, fields }: Message): string {
  const offsets = fields.filter(isOffset).map((field) => {
    const items = each(field, `value.${field.name}`, (item) => buildItem(field, item));
    const offset = field.repeated
      ? `${name}.create${upperCamel(field.name)}Vector(builder, ${items})`
      : items;
    return `const ${field.name}At = value.${field.name} === undefined ? 0 : ${offset};`;
  });
  const additions = fields.map((field) => {
    const [add, value] = [`${name}.add${upperCamel(field.name)}`, `value.${field.name}`];
    if (isOffset(field)) return `${add}(builder, ${field.name}At);`;
    return `if (${value} !== undefined) ${add}(builder, ${buildItem(field, value)});`;
  });
  const body = [
    ...offsets,
    `${name}.start${name}(builder);`,
    ...additions,
    `return ${name}.end${name}(builder);`,
  ];
  return `export function build${name}(builder, value) {\n  ${body.join("\n  ")}\n}`;
}

function buildItem(field: Field, item: string): string {
  if (field.message) return `build${field.message.name}(builder, ${item})`;
  if (field.type === "string") return `builder.createString(${utf8(item)})`;
  return isBigInt(field) ? `BigInt(${item})` : item;
}

/** No message holds its own type, so one accessor object for each type is enough. */
function read({ name, fields }: Message): string {
  const locals = fields.map((field) => {
    const [local, accessor] = [`${field.name}Value`, `table.${lowerCamel(field.name)}`];
    if (!field.repeated) return `const ${local} = ${readItem(field, accessor, [])};`;
    return `const ${local} = new Array(${accessor}Length());
  for (let i = 0; i < ${local}.length; i++) ${local}[i] = ${readItem(field, accessor, ["i"])};`;
  });
  return `const reused${name} = new ${name}();
function read${name}(table) {
  if (table === null) return null;
  ${locals.join("\n  ")}
  return { ${fields.map((field) => `${field.name}: ${field.name}Value`).join(", ")} };
}`;
}

function readItem(field: Field, accessor: string, index: string[]): string {
  const inner = field.message?.name;
  if (inner) return `read${inner}(${accessor}(${[...index, `reused${inner}`].join(", ")}))`;
  const call = `${accessor}(${index.join()})`;
  return isBigInt(field) ? `Number(${call})` : call;
}

function toObject({ name, fields }: Message): string {
  const values = fields.map((field) => {
    const converted = each(field, `value.${field.name}`, (item) => {
      if (field.message) return `toObject${field.message.name}(${item})`;
      // The object API takes bytes for a single string, but not in a vector.
      if (field.type === "string" && !field.repeated) return utf8(item);
      return isBigInt(field) ? `BigInt(${item})` : item;
    });
    return `value.${field.name} === undefined ? undefined : ${converted}`;
  });
  return `const toObject${name} = (value) => new ${name}T(\n  ${values.join(",\n  ")}\n);`;
}

function toPlain({ name, fields }: Message): string {
  const properties = fields.map((field) => {
    const converted = each(field, `object.${lowerCamel(field.name)}`, (item) => {
      if (field.message) return `toPlain${field.message.name}(${item})`;
      return isBigInt(field) ? `Number(${item})` : item;
    });
    return `${field.name}: ${converted}`;
  });
  return `const toPlain${name} = (object) => object && {\n  ${properties.join(",\n  ")}\n};`;
}
