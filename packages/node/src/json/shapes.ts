/**
 * How generated code describes its types for JSON. Generated functions would gain little over these
 * descriptions, since most of the time goes to `JSON.parse` and `JSON.stringify`.
 */

import type { Empties } from "../budget.js";
import type { Codec } from "../codec.js";
import type { Properties } from "../properties.js";
import type { Fields } from "../values.js";

export type IntegerType = "int8" | "uint8" | "int16" | "uint16" | "int32" | "uint32" | "int64" | "uint64";
export type Type = IntegerType | "bool" | "float" | "double" | "string" | "bytes" | EnumShape | MessageShape;

export interface EnumShape {
  readonly name: string;
  readonly values: Readonly<Record<string, number | bigint>>;
  readonly integer: IntegerType;
  readonly closed?: true;
  readonly flags?: true;
  /** The `proto` style prints numbers, since Protobuf knows it only as an integer. */
  readonly unnamed?: true;
  /** `google.protobuf.NullValue`. */
  readonly isNull?: true;
}

export interface MessageShape {
  readonly name: string;
  /** Makes a message with nothing set. */
  readonly make: (empties?: Empties) => Fields;
  /** About how many bytes a new message takes. */
  readonly cost: number;
  /** How many more bytes its empty values take, if it can use shared ones in their place. */
  readonly empties?: number;
  readonly properties: Properties;
  /** The fields in the order of their numbers. This is a function, since types may refer to each other. */
  readonly fields: () => readonly FieldShape[];
  readonly form?: "struct" | "any" | "duration" | "fieldMask" | "timestamp" | "value" | "transparent";
  /** Its form in the `plain` style, if it is marked. */
  readonly bare?: "collection" | "choice" | "flexBuffer" | "open";
  /** Its JSON in the `plain` style may have no number that a double would round. */
  readonly exact?: true;
  /** It is a union, whose members have these tags. */
  readonly tags?: Readonly<Record<string, number | bigint>>;
  /** For an `Any`, all that it may hold. */
  readonly types?: () => readonly (readonly [MessageShape, Codec<Fields>])[];
}

export interface FieldShape {
  /** Its property, and its key in the `plain` style. */
  readonly name: string;
  /** Its key in the `proto` style, if that differs. */
  readonly json?: string;
  /** Its name in the schema, if that differs from both. */
  readonly alias?: string;
  /** The type of the field, of a list's elements, or of a map's values. */
  readonly type: Type;
  /** `true` for a list, or the length of a fixed array. */
  readonly list?: true | number;
  /** It is a map, with keys of this type. */
  readonly key?: Type;
  /** It has implicit presence, and this value when it is absent. */
  readonly unset?: unknown;
  /** The option `defaults` leaves it out, although it has no presence. */
  readonly noDefault?: true;
  readonly required?: true;
  readonly oneof?: string;
  /** The field's number, which is given only for the members of a bare choice. */
  readonly number?: number;
}

/** The field of an open message that holds the members which no other field can. */
export const OTHERS = "triwire_others";

export function isMessage(type: Type): type is MessageShape {
  return typeof type === "object" && "fields" in type;
}

/** Caches what is worked out from a shape. */
function memoized<Shape extends object, Result>(work: (shape: Shape) => Result): (shape: Shape) => Result {
  const results = new WeakMap<Shape, Result>();
  return (shape) => {
    let result = results.get(shape);
    if (result === undefined) results.set(shape, (result = work(shape)));
    return result;
  };
}

export const fieldsOf = /*#__PURE__*/ memoized((shape: MessageShape) => shape.fields());

/** For each style, the field that each key means. Where keys clash, the one that the style prints wins. */
export const keysOf = /*#__PURE__*/ memoized((shape: MessageShape) => {
  const keys = (...kinds: ("alias" | "json" | "name")[]) =>
    new Map(
      kinds.flatMap((kind) => fieldsOf(shape).map((field) => [field[kind] ?? field.name, field] as const)),
    );
  return { plain: keys("alias", "json", "name"), proto: keys("alias", "name", "json") };
});

export function keysOfField({ name, json = name, alias = name }: FieldShape): string[] {
  return [alias, json, name];
}

/** The names and keys of the fields of bytes in a type, and in all that it may hold. */
export const hexNamesOf = /*#__PURE__*/ memoized((root: MessageShape) => {
  const [shapes, names] = [new Set([root]), new Set<string>()];
  for (const shape of shapes) {
    for (const [held] of shape.types?.() ?? []) shapes.add(held);
    for (const field of fieldsOf(shape)) {
      if (isMessage(field.type)) shapes.add(field.type);
      if (field.type === "bytes") keysOfField(field).forEach((name) => names.add(name));
    }
  }
  return names;
});

/** The first name of each number. */
export const namesOf = /*#__PURE__*/ memoized(
  ({ values }: EnumShape) =>
    new Map(
      Object.entries(values)
        .map(([name, number]) => [number, name] as const)
        .reverse(),
    ),
);

export const typesOf = /*#__PURE__*/ memoized(
  (any: MessageShape) => new Map(any.types?.().map((type) => [type[0].name, type])),
);
