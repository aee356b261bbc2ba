/** Turns a message into the value that `JSON.stringify` prints as its JSON. */

import { Budget } from "../budget.js";
import { atKey, invalid, missing, within } from "../error.js";
import { setKey, sortedEntries } from "../keys.js";
import { type Options, tooDeep, tooLarge } from "../limits.js";
import { onlyMember, tagOf } from "../oneofs.js";
import { checkProperties, namesIn } from "../properties.js";
import * as check from "../values.js";
import type { Fields, Int64 } from "../values.js";
import { fromFlexBuffer } from "./flexbuffers.js";
import {
  formatBase64,
  formatDuration,
  formatFieldMask,
  formatHex,
  formatTimestamp,
  type Time,
} from "./forms.js";
import { checkedInteger, isNonFinite, raw, shortestFloat } from "./numbers.js";
import { anyType, inAny, type Settings, specialForm, type Spelling, spellingOf } from "./settings.js";
import type { EnumShape, FieldShape, IntegerType, MessageShape, Type } from "./shapes.js";
import { fieldsOf, isMessage, namesOf, OTHERS } from "./shapes.js";

export class JsonWriter {
  /** The value holds raw numbers. */
  hasRaw = false;
  /** A lower bound on the size of the text. It stops a value that holds the same parts over and over. */
  private size = 0;
  /** One budget for all the FlexBuffers of the value, since their parts may be shared. */
  private flexBudget: Budget | undefined;
  /** The budget of the enclosing `Any`, which an `Any` within it continues. */
  private budget: Budget | undefined = undefined;

  constructor(private readonly settings: Settings) {}

  message(shape: MessageShape, value: unknown, depth: number): unknown {
    const message = checkProperties(value, shape.properties, this.settings.limits);
    if (depth < 0) throw tooDeep(this.settings.limits);
    const [form, fields] = [specialForm(shape, this.settings), fieldsOf(shape)];
    switch (form) {
      case undefined:
        return this.fields(shape, message, depth, {});
      case "timestamp":
        return formatTimestamp(time(message));
      case "duration":
        return formatDuration(time(message));
      case "fieldMask":
        return formatFieldMask(Array.from(check.array(message.paths ?? []), check.string));
      case "any":
        return this.any(shape, message, depth);
      case "transparent":
      case "collection":
        // A vector of a `.fbs` is not filled in.
        return this.field(
          fields[0],
          check.own(message, fields[0].name) ?? shape.make()[fields[0].name] ?? [],
          depth,
        );
      case "flexBuffer": {
        const held = check.own(message, fields[0].name);
        if (held != null && spellingOf(fields[0], this.settings) === "hex")
          return this.value("hex", held, depth);
        const bytes = check.bytes(held ?? Uint8Array.of(0, 0, 1));
        this.size += bytes.length;
        if (this.size > this.settings.limits.maxSize) throw tooLarge(this.settings.limits);
        const number = (it: Int64) =>
          typeof it === "bigint"
            ? this.integer(check.narrowed(it), "int64")
            : this.asFloat(this.float(it, false));
        this.flexBudget ??= new Budget().grant(this.settings.limits, 0);
        return fromFlexBuffer(bytes, depth, this.flexBudget, number);
      }
      case "open": {
        const { [OTHERS]: others, ...own } = this.fields(shape, message, depth, {});
        // A field that is set takes the place of a member with its key.
        return { ...own, ...check.object(others ?? {}), ...own };
      }
      case "value":
      case "choice": {
        const held = Object.values(this.fields(shape, message, depth, {}));
        if (held.length === 0 && form === "value")
          throw invalid("a Value that holds nothing has no JSON form");
        // Its null stays one where enums are numbers.
        if (form === "value" && message[fields[0].name] != null) return null;
        const float = fields.find(
          ({ name, type }) => (type === "double" || type === "float") && check.own(message, name) != null,
        );
        if (float === undefined) return held[0] ?? null;
        if (form === "choice") return this.asFloat(held[0]);
        if (Number.isFinite(message[float.name])) return held[0];
        throw invalid("a Value that is NaN or infinite has no JSON form");
      }
    }
  }

  private fields(shape: MessageShape, message: Fields, depth: number, json: Fields): Fields {
    const isPlain = this.settings.style === "plain";
    if (shape.tags !== undefined) tagOf(message, shape.tags);
    const defaults = shape.form === "struct" ? shape.make() : undefined;
    // A default would replace the member that an open message keeps under the same key.
    const showsDefaults = this.settings.defaults && !(isPlain && shape.bare === "open");
    let chosen: string[] | undefined;
    for (const field of fieldsOf(shape)) {
      try {
        const given = field.name in Object.prototype ? check.own(message, field.name) : message[field.name];
        let value = given ?? defaults?.[field.name];
        if (field.required && (value == null || isNone(field, value))) throw missing();
        const shown = showsDefaults ? shownDefault(field) : undefined;
        if ((value ??= shown) == null) continue;
        if (field.oneof !== undefined) {
          onlyMember((chosen ??= []).includes(field.oneof), field.oneof);
          chosen.push(field.oneof);
        }
        const written = this.field(field, value, depth);
        const isDemanded = shown !== undefined || (isPlain && (defaults !== undefined || field.required));
        if (isDemanded || !isUnset(field, value))
          setKey(json, isPlain ? field.name : (field.json ?? field.name), written);
      } catch (error) {
        throw within(error, field.name);
      }
    }
    return json;
  }

  private field(field: FieldShape, value: unknown, depth: number): unknown {
    const { list, key } = field;
    const type = spellingOf(field, this.settings);
    if (key !== undefined) return this.map(key, type, value, depth - 1);
    if (list === undefined) return this.value(type, value, depth);
    const elements = list === true ? check.array(value) : check.fixedArray(value, list);
    const json: unknown[] = [];
    try {
      while (json.length < elements.length) json.push(this.value(type, elements[json.length], depth));
    } catch (error) {
      throw within(error, "", json.length);
    }
    return json;
  }

  private map(keyType: Type, type: Spelling, map: unknown, depth: number): Fields {
    const json = {};
    for (const { key, value } of sortedEntries(
      map,
      keyType === "string" || keyType === "bool" ? keyType : "integer",
    )) {
      try {
        if (depth < 0) throw tooDeep(this.settings.limits);
        this.value(keyType, key, depth);
        setKey(json, key, this.value(type, value, depth));
      } catch (error) {
        throw atKey(error, key);
      }
    }
    return json;
  }

  private value(type: Spelling, value: unknown, depth: number): unknown {
    this.size += typeof value === "string" || check.isBytes(value) ? value.length + 1 : 1;
    if (this.size > this.settings.limits.maxSize) throw tooLarge(this.settings.limits);
    switch (type) {
      case "string":
        return check.string(value);
      case "bytes":
        return formatBase64(check.bytes(value));
      case "hex":
        return formatHex(check.bytes(value));
      case "bool":
        return check.bool(value) === 1;
      case "double":
        return this.float(check.double(value), false);
      case "float":
        return this.float(check.float(value), true);
      default:
        if (typeof type === "string") return this.integer(checkedInteger(value, type), type);
        return isMessage(type) ? this.message(type, value, depth - 1) : this.enumValue(type, value);
    }
  }

  private float(value: number, isNarrow: boolean): unknown {
    if (!Number.isFinite(value)) return String(value);
    if (Object.is(value, -0)) return this.raw("-0.0");
    return isNarrow ? shortestFloat(value) : value;
  }

  private integer(value: Int64, type: IntegerType): unknown {
    if (this.settings.style === "proto" && (type === "int64" || type === "uint64")) return String(value);
    return typeof value === "bigint" ? this.raw(String(value)) : value;
  }

  /** Adds `.0` to a whole float and takes the quotes off a name, so that both are read back as floats. */
  private asFloat(float: unknown): unknown {
    if (typeof float === "string" && isNonFinite(float)) return this.raw(float);
    return /^-?\d+$/.test(String(float)) ? this.raw(`${float as number}.0`) : float;
  }

  private raw(number: string): string {
    this.hasRaw = true;
    return raw(number);
  }

  private enumValue(shape: EnumShape, value: unknown): unknown {
    const [number, names] = [checkedInteger(value, shape.integer), namesOf(shape)];
    if (shape.closed) check.closed(number, (it) => names.has(it));
    if (this.settings.enumNumbers) return this.integer(number, shape.integer);
    if (shape.isNull) return null;
    if (shape.unnamed && this.settings.style === "proto") return this.integer(number, shape.integer);
    return names.get(number) ?? flagNames(shape, BigInt(number)) ?? this.integer(number, shape.integer);
  }

  private any(shape: MessageShape, any: Fields, depth: number): Fields {
    const [urlField, valueField] = fieldsOf(shape);
    const url = check.string(any[urlField.name] ?? "");
    const content = check.bytes(any[valueField.name] ?? new Uint8Array(0));
    if (url === "" && content.length === 0) return {};
    const [type, codec] = anyType(shape, url);
    const { limits } = this.settings;
    const outer = this.budget;
    const budget =
      outer === undefined ? new Budget().grant(limits, content.length) : new Budget().resume(outer);
    const message = inAny(limits, depth - 1, (options) =>
      codec.decode(content, { ...options, budget } as Options),
    );
    if (depth < 1) throw tooDeep(limits);
    this.budget = budget;
    const json = specialForm(type, this.settings)
      ? { "@type": url, value: this.message(type, message, depth - 1) }
      : this.fields(type, message, depth - 1, { "@type": url });
    this.budget = outer;
    return json;
  }
}

function time({ seconds, nanos }: Fields): Time {
  return { seconds: Number(checkedInteger(seconds ?? 0, "int64")), nanos: check.int32(nanos ?? 0) };
}

function flagNames({ flags, values }: EnumShape, number: bigint): string | undefined {
  const set = flags ? Object.entries(values).filter(([, flag]) => (BigInt(flag) & number) !== 0n) : [];
  const isAll = set.length > 0 && set.reduce((all, [, flag]) => all | BigInt(flag), 0n) === number;
  return isAll ? set.map(([name]) => name).join(" ") : undefined;
}

/** What the option `defaults` prints for a field that is absent, if anything. */
function shownDefault({ list, key, unset, noDefault }: FieldShape): unknown {
  if (noDefault) return undefined;
  return list !== undefined ? [] : key !== undefined ? {} : unset;
}

/** Whether it is a union that has no member. */
export function isNone({ type, list }: FieldShape, value: unknown): boolean {
  return list === undefined && isMessage(type) && type.tags !== undefined && tagOf(value, type.tags) === 0;
}

/** Whether Protobuf would leave out a value that suits its field. */
function isUnset({ type, list, key, unset }: FieldShape, value: unknown): boolean {
  if (key !== undefined) return namesIn(value as Fields).length === 0;
  if (list !== undefined) return (value as unknown[]).length === 0;
  if (unset === undefined) return false;
  if (type === "bytes") return (value as Uint8Array).length === 0;
  if (type === "float") return Object.is(Math.fround(value as number), unset);
  // The comparison is loose, since an integer may be a number or a bigint.
  return type === "double" ? Object.is(value, unset) : value == unset;
}
