/** Turns what `JSON.parse` gives into a message. */

import { Budget, BYTES_COST, ENTRY_COST, LIST_COST } from "../budget.js";
import { atKey, Fault, invalid, missing, show, within } from "../error.js";
import { checkEntries, setKey } from "../keys.js";
import { tooDeep } from "../limits.js";
import { onlyMember } from "../oneofs.js";
import { unknownKey } from "../properties.js";
import * as check from "../values.js";
import type { Fields, Int64 } from "../values.js";
import { toFlexBuffer } from "./flexbuffers.js";
import { parseBase64, parseDuration, parseFieldMask, parseHex, parseTimestamp } from "./forms.js";
import {
  breakTie,
  checkedInteger,
  hasWideNumber,
  isDouble,
  isFloatTie,
  isNonFinite,
  isRaw,
  parseFloat,
  parseInteger,
  raw,
  text,
} from "./numbers.js";
import { anyType, inAny, type Settings, specialForm, type Spelling, spellingOf } from "./settings.js";
import type { EnumShape, FieldShape, IntegerType, MessageShape, Type } from "./shapes.js";
import { fieldsOf, isMessage, keysOf, namesOf, OTHERS } from "./shapes.js";
import { mayHaveWholeFloat, mayHideFraction, mayRound, mostKeys } from "./source.js";
import { isNone } from "./write.js";

/** A number may have been rounded, so the text must be parsed again with such numbers raw. */
export class Rounded extends Error {}

/** The numbers of the members of a bare choice. */
const [BOOL, SIGNED, UNSIGNED, FLOAT, STRING, ARRAY, OBJECT] = [1, 2, 3, 4, 5, 6, 7];

/** Reads one message. A method returns `undefined` for an unknown enum value that is to be ignored. */
export class JsonReader extends Budget {
  /** How many keys were read. If the text has more, one of them may be repeated. */
  private keys = 0;
  /** Whether a number was taken for an integer, and whether that also picked the member of a choice. */
  private hasInteger = false;
  private hasChosen = false;

  constructor(
    private readonly settings: Settings,
    /** Whether a number that a double would round is an error. */
    private readonly isExact: boolean,
  ) {
    super();
  }

  /** Whether `JSON.parse` may have hidden a repeated key or some digits that matter in this text. */
  needsSecondPass(json: string): boolean {
    return (
      mostKeys(json) !== this.keys ||
      (this.isExact && mayRound(json)) ||
      (this.hasInteger && mayHideFraction(json)) ||
      (this.hasChosen && mayHaveWholeFloat(json))
    );
  }

  message(shape: MessageShape, json: unknown, depth: number): Fields {
    if (depth < 0) throw tooDeep(this.settings.limits);
    this.charge(shape.cost);
    const message = shape.make(shape.empties === undefined ? undefined : this.empties(shape.empties));
    const fields = fieldsOf(shape);
    const only = (field: FieldShape) => {
      message[field.name] = this.field(field, json, depth);
      return message;
    };
    switch (specialForm(shape, this.settings)) {
      case undefined:
        return this.fields(shape, check.object(json), message, depth);
      case "timestamp": {
        const time = text(json, "a time in a string");
        // A Timestamp has no place for an offset.
        if (this.isExact && !/(Z|00:00)$/.test(time))
          throw check.wrongType(
            json,
            "an RFC 3339 time in UTC, as the schema's mark `triwire_exact` demands",
          );
        return Object.assign(message, parseTimestamp(time));
      }
      case "duration":
        return Object.assign(message, parseDuration(text(json, "a duration in a string")));
      case "fieldMask":
        return Object.assign(message, {
          paths: parseFieldMask(check.string(text(json, "paths in a string"))),
        });
      case "any":
        return this.any(shape, check.object(json), message, depth);
      case "transparent":
      case "collection":
        return only(fields[0]);
      case "flexBuffer":
        if (json === null) return message;
        if (spellingOf(fields[0], this.settings) === "hex") return only(fields[0]);
        message[fields[0].name] = toFlexBuffer(json, depth, this.settings.limits, {
          keys: (it) => this.keysIn(it),
          number: (it) => this.flexNumber(it),
        });
        return message;
      case "open":
        return this.open(shape, check.object(json), message, depth);
      case "value":
        return only(fields[valueMember(json)]);
      case "choice": {
        if (json === null) return message;
        if (Number.isInteger(json)) this.hasChosen = this.hasInteger = true;
        const members = choices(json).flatMap((number) => fields.filter((field) => field.number === number));
        if (members.length === 0)
          throw check.wrongType(json, "a kind of value that the choice has a member for");
        return only(members[0]);
      }
    }
  }

  private fields(shape: MessageShape, json: Fields, message: Fields, depth: number): Fields {
    const keys = keysOf(shape)[this.settings.style];
    let chosen: string[] | undefined;
    for (const key of this.keysIn(json)) {
      const field = keys.get(key);
      if (field === undefined) {
        const repeated = isRaw(key) ? keys.get(key.slice(1)) : undefined;
        if (repeated !== undefined) throw within(invalid("the field is given twice"), repeated.name);
        if (!this.limits.ignoreUnknown) throw unknownKey(key, shape.name, [...keys.keys()].reverse());
        this.skip(json[key], 2 * (depth + 1));
        continue;
      }
      try {
        const other = key === field.name ? field.json : field.name;
        if (other !== undefined && Object.hasOwn(json, other) && keys.get(other) === field) {
          throw invalid("the field is given twice");
        }
        const value =
          json[key] === null && !holdsNull(field) ? undefined : this.field(field, json[key], depth);
        if (value === undefined || isNone(field, value)) continue;
        if (field.oneof !== undefined) {
          onlyMember((chosen ??= []).includes(field.oneof), field.oneof);
          chosen.push(field.oneof);
        }
        message[field.name] = value;
      } catch (error) {
        throw within(error, field.name);
      }
    }
    for (const field of fieldsOf(shape)) {
      if (field.required) this.require(field, message);
    }
    return message;
  }

  private keysIn(json: object): string[] {
    const keys = Object.keys(json);
    this.keys += keys.length;
    return keys;
  }

  /**
   * Reads an open message. Members that no field can hold go to {@link OTHERS}, so that they are written
   * again.
   */
  private open(shape: MessageShape, json: Fields, message: Fields, depth: number): Fields {
    const [keys, own, others] = [keysOf(shape).plain, {}, {}];
    for (const [key, value] of Object.entries(json)) {
      const field = key === OTHERS ? undefined : keys.get(key);
      setKey(field?.name === key && this.canHold(field, value, depth) ? own : others, key, value);
    }
    if (Object.keys(others).length > 0) {
      setKey(own, OTHERS, others);
      // The text does not have this key.
      this.keys--;
    }
    return this.fields(shape, own, message, depth);
  }

  private canHold(field: FieldShape, json: unknown, depth: number): boolean {
    const isCollection = field.list !== undefined || field.key !== undefined;
    if (json === null || (isCollection && typeof json === "object" && Object.keys(json).length === 0))
      return false;
    // An open message keeps wide numbers itself.
    if ((isMessage(field.type) && field.type.bare === "open") || !hasWideNumber(json)) return true;
    const keys = this.keys;
    try {
      this.field(field, json, depth);
      return true;
    } catch (error) {
      if (error instanceof Fault && error.kind === "invalidValue") return false;
      throw error;
    } finally {
      this.keys = keys;
    }
  }

  private double(json: unknown): number {
    const value = float(json);
    if (!this.isExact || typeof json !== "string" || !Number.isFinite(value) || isDouble(json)) return value;
    throw invalid(
      `a double would round the number to ${value}, which the schema's mark \`triwire_exact\` forbids`,
    );
  }

  /** A FlexBuffer tells integers from floats as a choice does. */
  private flexNumber(json: unknown): bigint | number {
    if (Number.isInteger(json)) this.hasChosen = this.hasInteger = true;
    return choices(json)[0] === FLOAT
      ? this.double(json)
      : BigInt(isRaw(json) ? json.slice(1) : (json as number));
  }

  private require(field: FieldShape, message: Fields): void {
    // ProtoJSON cannot tell an empty vector from none.
    if (field.list && this.settings.style === "proto") message[field.name] ??= [];
    if (message[field.name] === undefined) throw within(missing(), field.name);
  }

  private unknown(cause: string): void {
    if (!this.limits.ignoreUnknown)
      throw new Fault("unknownField", `${cause}. To drop it, set \`ignoreUnknown\``);
  }

  /** Skips a value, but still limits its depth. Each level of messages allows an array and an object. */
  private skip(json: unknown, brackets: number): void {
    if (typeof json !== "object" || json === null) return;
    if (brackets === 0) throw tooDeep(this.settings.limits);
    if (!Array.isArray(json)) this.keysIn(json);
    for (const inner of Object.values(json)) this.skip(inner, brackets - 1);
  }

  private field(field: FieldShape, json: unknown, depth: number): unknown {
    const { list, key } = field;
    const type = spellingOf(field, this.settings);
    if (key !== undefined) return this.map(key, type, check.object(json), depth - 1);
    if (list === undefined) return this.value(type, json, depth);
    const given = list === true ? check.array(json) : check.fixedArray(json, list);
    this.charge(LIST_COST + 8 * given.length);
    const elements = given.map((element, index) => {
      try {
        return this.value(type, element, depth);
      } catch (error) {
        throw within(error, "", index);
      }
    });
    if (!elements.includes(undefined)) return elements;
    const known = elements.filter((it) => it !== undefined);
    return list === true ? known : check.fixedArray(known, list);
  }

  private map(keyType: Type, type: Spelling, json: Fields, depth: number): Fields {
    const map = {};
    const names = this.keysIn(json);
    checkEntries(names.length);
    this.charge(ENTRY_COST * (names.length + 1));
    for (const name of names) {
      if (isRaw(name)) throw atKey(invalid("the key is given twice"), name.slice(1));
      try {
        if (depth < 0) throw tooDeep(this.settings.limits);
        const isBool = keyType === "bool" && (name === "true" || name === "false");
        const key = isBool ? name : String(this.value(keyType, name, depth));
        if (Object.hasOwn(map, key)) throw invalid("the key is given twice");
        const value = this.value(type, json[name], depth);
        if (value !== undefined) setKey(map, key, value);
      } catch (error) {
        throw atKey(error, name);
      }
    }
    return map;
  }

  private value(type: Spelling, json: unknown, depth: number): unknown {
    switch (type) {
      case "string":
        return check.string(text(json, "a string"));
      case "bytes":
        this.charge(BYTES_COST);
        return parseBase64(text(json, "base64"));
      case "hex":
        this.charge(BYTES_COST);
        return parseHex(text(json, "hex"));
      case "bool":
        return check.bool(json) === 1;
      case "double":
        return this.double(json);
      case "float":
        return narrowFloat(json);
      default:
        if (typeof type === "string") return this.integer(json, type);
        return isMessage(type) ? this.message(type, json, depth - 1) : this.enumValue(type, json);
    }
  }

  private integer(json: unknown, type: IntegerType): Int64 {
    if (typeof json === "number") this.hasInteger = true;
    return integer(json, type);
  }

  private enumValue(shape: EnumShape, json: unknown): Int64 | undefined {
    if (json === null && shape.isNull) return 0;
    const isName = typeof json === "string" && parseFloat(json) === undefined;
    const number = isName ? named(shape, check.string(json)) : this.integer(json, shape.integer);
    if (number !== undefined && !(shape.closed && !namesOf(shape).has(number))) return number;
    this.unknown(`unknown enum value ${show(json)}: \`${shape.name}\` has no such value`);
    return undefined;
  }

  private any(shape: MessageShape, json: Fields, any: Fields, depth: number): Fields {
    if (Object.keys(json).length === 0) return any;
    const { "@type": name, ...rest } = json;
    if (name === undefined) throw invalid('this Any lacks the key "@type"');
    const url = check.string(name);
    const [type, codec] = anyType(shape, url);
    const { value, ...others } = rest;
    const isSpecial = specialForm(type, this.settings) !== undefined;
    if (raw("@type") in json || (isSpecial && raw("value") in json))
      throw invalid("this Any has a key twice");
    this.keys += isSpecial ? Object.keys(json).length : 1;
    if (isSpecial && value === undefined) throw invalid('this Any lacks the key "value"');
    for (const key of isSpecial ? Object.keys(others) : []) {
      this.unknown(`unknown key ${show(key)}: this Any has only a value`);
      this.skip(others[key], 2 * (depth + 1));
    }
    const message = this.message(type, isSpecial ? value : rest, depth - 1);
    const content = inAny(this.settings.limits, depth - 1, (limits) => codec.encode(message, limits));
    const [urlField, valueField] = fieldsOf(shape);
    return Object.assign(any, { [urlField.name]: url, [valueField.name]: content });
  }
}

/** Whether `null` is a value of the field, and not its absence. */
function holdsNull({ type, list, key }: FieldShape): boolean {
  if (typeof type === "string" || list !== undefined || key !== undefined) return false;
  return isMessage(type) ? type.form === "value" : type.isNull === true;
}

/** The position of the member of a `Value` that holds this. */
function valueMember(json: unknown): number {
  if (json === null) return 0;
  if (typeof json === "number" || isRaw(json)) return 1;
  if (typeof json === "string") return 2;
  if (typeof json === "boolean") return 3;
  return Array.isArray(json) ? 5 : 4;
}

/** The members of a choice that may hold a value, the best first. */
function choices(json: unknown): number[] {
  if (typeof json === "boolean") return [BOOL];
  if (typeof json === "object") return [Array.isArray(json) ? ARRAY : OBJECT];
  if (typeof json === "string" && !isRaw(json)) return [STRING];
  if (Number.isInteger(json) && !Number.isSafeInteger(json)) throw new Rounded();
  const isInteger = isRaw(json) ? !/[.eE]/.test(json) : Number.isInteger(json) && !Object.is(json, -0);
  const whole = isInteger ? (isRaw(json) ? parseInteger(json) : (json as number)) : undefined;
  if (whole === undefined || whole < -(1n << 63n) || whole >= 1n << 64n) return [FLOAT, SIGNED, UNSIGNED];
  return whole < 1n << 63n ? [SIGNED, UNSIGNED, FLOAT] : [UNSIGNED, FLOAT, SIGNED];
}

function integer(json: unknown, type: IntegerType): Int64 {
  if (Number.isInteger(json) && !Number.isSafeInteger(json)) throw new Rounded();
  const value =
    typeof json === "string" ? (parseInteger(json) ?? (isRaw(json) ? json.slice(1) : json)) : json;
  // An integer has no -0.
  return checkedInteger(value, type) || 0;
}

function float(json: unknown): number {
  if (typeof json === "string" && isNonFinite(json)) return parseFloat(json) ?? Number(json);
  const value = check.double(typeof json === "string" ? (parseFloat(json) ?? json) : json);
  if (!Number.isFinite(value)) throw invalid("the number is out of range for a float");
  return value;
}

function narrowFloat(json: unknown): number {
  const value = float(json);
  if (!isFloatTie(value)) return check.float(value);
  if (typeof json !== "string") throw new Rounded();
  return breakTie(value, json);
}

/** The number of a name, or of the names of flags. */
function named({ values, flags }: EnumShape, name: string): Int64 | undefined {
  if (Object.hasOwn(values, name)) return values[name];
  const names = name.split(" ").filter(Boolean);
  if (!flags || names.length === 0 || !names.every((flag) => Object.hasOwn(values, flag))) return undefined;
  return check.narrowed(names.reduce((all, flag) => all | BigInt(values[flag]), 0n));
}
