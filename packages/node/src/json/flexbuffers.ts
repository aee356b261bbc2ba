/** Turns a FlexBuffer into the value that `JSON.stringify` prints as its JSON, and back. */

import { type Budget, LIST_COST } from "../budget.js";
import { invalid, show } from "../error.js";
import { setKey } from "../keys.js";
import { type Bounds, tooDeep } from "../limits.js";
import * as check from "../values.js";
import { isRaw } from "./numbers.js";

const [NULL, INT, UINT, FLOAT, KEY, STRING, INDIRECT_INT, INDIRECT_FLOAT] = [0, 1, 2, 3, 4, 5, 6, 8];
const [MAP, VECTOR, VECTOR_KEY, VECTOR_STRING, VECTOR_INT2, VECTOR_FLOAT4] = [9, 10, 14, 15, 16, 24];
const [BLOB, BOOL, VECTOR_BOOL] = [25, 26, 36];

/** What a slot will hold: a scalar, or the position of something whose slots or length have `width` bytes. */
interface Item {
  readonly kind: number;
  readonly value: number | bigint;
  readonly width?: number;
}

/** The JSON reader's ways to list the keys of an object, and to read a number. An integer is a `bigint`. */
interface Source {
  readonly keys: (json: object) => string[];
  readonly number: (json: unknown) => bigint | number;
}

/**
 * Encodes JSON as a FlexBuffer. Children are written first, since a parent's width depends on their offsets.
 */
export function toFlexBuffer(root: unknown, depth: number, limits: Bounds, source: Source): Uint8Array {
  const out: number[] = [];
  const [encoder, scratch, keys] = [
    new TextEncoder(),
    new DataView(new ArrayBuffer(8)),
    new Map<string, Item>(),
  ];
  const count = (value: number): Item => ({ kind: UINT, value });

  function fits({ kind, value, width: target }: Item, slot: number, width: number): boolean {
    if (kind === FLOAT) return width === 4 && Math.fround(value as number) === value;
    const [size, most] = [target === undefined ? value : slot - (value as number), 256 ** width];
    return kind === INT ? size >= -most / 2 && size < most / 2 : size < most;
  }

  /** Writes the items in aligned slots of the narrowest width that holds them all, and returns that width. */
  function slots(items: readonly Item[]): number {
    const start = (width: number) => Math.ceil(out.length / width) * width;
    const width = [1, 2, 4].find((it) => items.every((item, at) => fits(item, start(it) + at * it, it))) ?? 8;
    while (out.length % width !== 0) out.push(0);
    for (const { kind, value, width: target } of items) {
      if (kind === FLOAT && width === 4) scratch.setFloat32(0, value as number, true);
      else if (kind === FLOAT) scratch.setFloat64(0, value as number, true);
      else
        scratch.setBigUint64(0, BigInt(target === undefined ? value : out.length - (value as number)), true);
      for (let at = 0; at < width; at++) out.push(scratch.getUint8(at));
    }
    return width;
  }

  const typeByte = (item: Item, width: number) => (item.kind << 2) | Math.log2(item.width ?? width);

  function vector(kind: number, prefix: readonly Item[], items: readonly Item[]): Required<Item> {
    const width = slots([...prefix, count(items.length), ...items]);
    const value = out.length - items.length * width;
    if (kind !== VECTOR_KEY) for (const item of items) out.push(typeByte(item, width));
    return { kind, value, width };
  }

  function text(kind: number, bytes: Uint8Array): Item {
    const width = kind === KEY ? 1 : slots([count(bytes.length)]);
    const value = out.length;
    for (const byte of bytes) out.push(byte);
    out.push(0);
    return { kind, value, width };
  }

  function map(json: check.Fields, depth: number): Item {
    const members = source.keys(json).map((name) => {
      if (isRaw(name)) throw invalid(`the key ${show(name.slice(1))} is given twice`);
      const bytes = encoder.encode(check.string(name));
      if (bytes.includes(0))
        throw invalid(`the key ${show(name)} holds a NUL, which a FlexBuffer's key cannot`);
      const key = keys.get(name) ?? text(KEY, bytes);
      keys.set(name, key);
      return { bytes, key, value: item(json[name], depth) };
    });
    members.sort(({ bytes: a }, { bytes: b }) => {
      const at = a.findIndex((byte, index) => byte !== b[index]);
      return at < 0 || at === b.length ? a.length - b.length : a[at] - b[at];
    });
    const sorted = vector(
      VECTOR_KEY,
      [],
      members.map((it) => it.key),
    );
    return vector(
      MAP,
      [sorted, count(sorted.width)],
      members.map((it) => it.value),
    );
  }

  function item(json: unknown, depth: number): Item {
    if (json === null || typeof json === "boolean")
      return { kind: json === null ? NULL : BOOL, value: Number(json) };
    if (typeof json === "object") {
      if (depth <= 0) throw tooDeep(limits);
      if (!Array.isArray(json)) return map(json as check.Fields, depth - 1);
      return vector(
        VECTOR,
        [],
        json.map((it) => item(it, depth - 1)),
      );
    }
    if (typeof json === "string" && !isRaw(json)) return text(STRING, encoder.encode(check.string(json)));
    const value = source.number(json);
    return { kind: typeof value === "number" ? FLOAT : value < 1n << 63n ? INT : UINT, value };
  }

  // The official verifier counts a string as a level too.
  const top = item(root, Math.min(depth, limits.maxTableDepth - 1));
  const width = slots([top]);
  out.push(typeByte(top, width), width);
  return Uint8Array.from(out);
}

/** `number` gives the JSON of a float, or of an integer, which is a `bigint`. */
export function fromFlexBuffer(
  bytes: Uint8Array,
  depth: number,
  budget: Budget,
  number: (value: check.Int64) => unknown,
): unknown {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
  const damaged = () => invalid("the FlexBuffer is damaged");
  const { limits } = budget;
  budget.left += limits.maxExpansion * bytes.length;

  /** Checks the bounds of some bytes, and charges for them at every visit, since parts may be shared. */
  function take(at: number, length: number): void {
    if (at < 0 || at + length > bytes.length) throw damaged();
    budget.charge(LIST_COST + length);
  }

  function bits(at: number, width: number): bigint {
    if (![1, 2, 4, 8].includes(width)) throw damaged();
    take(at, width);
    return bytes.subarray(at, at + width).reduceRight((all, byte) => (all << 8n) | BigInt(byte), 0n);
  }

  const size = (at: number, width: number) => Number(bits(at, width));

  function text(kind: number, at: number, length: number): unknown {
    take(at, length < 0 ? Infinity : length);
    try {
      return decoder.decode(bytes.slice(at, at + length));
    } catch {
      if (kind === BLOB) return Array.from(bytes.subarray(at, at + length));
      throw invalid("a string of the FlexBuffer is not valid UTF-8");
    }
  }

  /** Reads a vector. An untyped one has no `kind`, and is followed by a type byte for each element. */
  function elements(at: number, width: number, length: number, depth: number, kind?: number): unknown[] {
    if (depth <= 0) throw tooDeep(limits);
    take(at, length * (width + Number(kind === undefined)));
    const type = (index: number) => (kind === undefined ? bytes[at + length * width + index] : kind << 2);
    return Array.from({ length }, (_, index) => value(at + index * width, width, type(index), depth - 1));
  }

  function value(slot: number, slotWidth: number, type: number, depth: number): unknown {
    const [kind, width, held] = [type >> 2, 1 << (type & 3), bits(slot, slotWidth)];
    const at = slot - Number(held);
    if (kind === NULL || kind === BOOL) return kind === NULL ? null : held !== 0n;
    if (kind === INT || kind === UINT)
      return number(kind === INT ? BigInt.asIntN(8 * slotWidth, held) : held);
    if (kind === FLOAT && slotWidth >= 4)
      return number(slotWidth === 4 ? view.getFloat32(slot, true) : view.getFloat64(slot, true));
    if (kind === KEY) return text(kind, at, bytes.indexOf(0, at) - at);
    if (kind === STRING || kind === BLOB) return text(kind, at, size(at - width, width));
    if (kind >= INDIRECT_INT && kind <= INDIRECT_FLOAT)
      return value(at, width, (kind - INDIRECT_INT + INT) << 2, depth);
    if (kind >= VECTOR_INT2 && kind <= VECTOR_FLOAT4) {
      return elements(
        at,
        width,
        2 + Math.floor((kind - VECTOR_INT2) / 3),
        depth,
        INT + ((kind - VECTOR_INT2) % 3),
      );
    }
    if (kind !== VECTOR_BOOL && (kind < MAP || kind > VECTOR_STRING)) throw damaged();
    const typed = kind === VECTOR_STRING ? KEY : kind > VECTOR ? kind - VECTOR : undefined;
    const values = elements(at, width, size(at - width, width), depth, typed);
    if (kind !== MAP) return values;
    const [map, keysAt] = [{}, at - 3 * width - size(at - 3 * width, width)];
    elements(keysAt, size(at - 2 * width, width), values.length, depth, KEY).forEach((key, index) => {
      if (Object.hasOwn(map, key as string)) throw invalid(`the FlexBuffer has the key ${show(key)} twice`);
      setKey(map, key, values[index]);
    });
    return map;
  }

  const width = size(bytes.length - 1, 1);
  return value(
    bytes.length - 2 - width,
    width,
    size(bytes.length - 2, 1),
    Math.min(depth, limits.maxTableDepth),
  );
}
