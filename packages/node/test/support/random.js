/** Seeded values, in the form in which a reader gives them. */

const RANGES = { int8: 8n, int16: 16n, int32: 32n, int64: 64n };
const FLOATS = [0, -0, 1, -1.5, 0.1, NaN, Infinity, -Infinity, 1e-45, 3.4028234e38, 2 ** 24, 2 ** 53, 1e21];
const DOUBLES = [...FLOATS, Number.MAX_VALUE, Number.MIN_VALUE, 2 ** 63, 2 ** 64, 1.2345678901234567e20];
const WORDS = ["", "__proto__", "constructor", "toString", "toJSON", "0", "7", "\\udc001", '"\\udc001"'];
const LETTERS = [...'aZ09 "\\\n\0\x7f\x80é\u07ff\u0800語\ud7ff\ue000\ufeff\ufffd\uffff😀\u{10ffff}'];

/** Bytes fields that hold a FlexBuffer, and those that hold a FlatBuffer of some type. */
const FLEXBUFFERS = ["M.flex", "app.Defaults.flex", "Json.value"];
const NESTED = {
  "M.nested": "Named",
  "app.M.long_nested": "geo.shapes.Label",
  "app.Doll.inner": "app.Doll",
  "app.Defaults.inner": "app.Doll",
  "Large.nested": "Large",
  "Result.own": "Result",
};

/** Unions that have no member, or none with a Protobuf number. */
const UNWRITABLE = ["Nothing", "Tag"];

export class Random {
  constructor(seed) {
    this.state = seed;
  }

  /** Xorshift, with a multiplication that mixes small seeds well. */
  below(limit) {
    this.state ^= this.state << 13;
    this.state ^= this.state >>> 17;
    this.state ^= this.state << 5;
    return Math.floor(((Math.imul(this.state, 0x9e37_79b1) >>> 0) / 2 ** 32) * limit);
  }

  pick(choices) {
    return choices[this.below(choices.length)];
  }

  list(length, make) {
    return Array.from({ length }, make);
  }

  bytes(length) {
    return new Uint8Array(this.list(length, () => this.below(256)));
  }

  /** Mostly beside a power of two. */
  integer(type) {
    const power = 1n << BigInt(this.pick([this.below(65), 7 * this.below(10), 31, 32, 52, 53, 63]));
    const any = Buffer.from(this.bytes(8)).readBigUint64LE() % power;
    const wide = this.pick([0n, power - 1n, power, power + 1n, any]) * this.pick([1n, -1n]);
    const value =
      type in RANGES ? BigInt.asIntN(Number(RANGES[type]), wide) : BigInt.asUintN(+type.slice(4), wide);
    return Number.isSafeInteger(Number(value)) ? Number(value) : value;
  }

  string() {
    if (this.below(4) === 0) return this.pick(WORDS);
    const letters = this.pick([LETTERS, LETTERS.slice(0, 5)]);
    return this.list(this.below(this.pick([4, 12, 12, 130])), () => this.pick(letters)).join("");
  }

  float(isNarrow) {
    const bits = Buffer.from(this.bytes(8));
    if (isNarrow) return Math.fround(this.pick([this.pick(FLOATS), bits.readFloatLE() || 0]));
    return this.pick([this.pick(DOUBLES), bits.readDoubleLE() || 0]);
  }
}

/** A map's key may be `__proto__`. */
function set(object, key, value) {
  Object.defineProperty(object, key, { value, writable: true, enumerable: true, configurable: true });
}

class Inventor extends Random {
  constructor(subject, seed) {
    super(seed);
    this.subject = subject;
  }

  message(shape, depth) {
    const [message, fields] = [shape.make(), shape.fields()];
    if (["timestamp", "duration", "fieldMask", "any"].includes(shape.form)) {
      return Object.assign(message, this[shape.form](shape, depth));
    }
    const chosen = new Map();
    for (const { oneof } of fields) {
      const members = fields.filter((field) => field.oneof === oneof && (depth > 0 || !field.type.fields));
      chosen.set(oneof, this.pick(members.length > 0 ? members : fields));
    }
    const isNeeded = shape.form === "value" || shape.tags !== undefined;
    for (const field of fields) {
      const isWanted = (depth > 0 || !field.type.fields) && this.below(depth > 1 ? 2 : 4) === 0;
      const isSet = field.oneof ? chosen.get(field.oneof) === field && (isNeeded || isWanted) : isWanted;
      if ((field.required || isSet) && !UNWRITABLE.includes(field.type.name))
        set(message, field.name, this.field(shape, field, depth));
    }
    return message;
  }

  field(shape, { name, type, list, key }, depth) {
    const path = `${shape.name}.${name}`;
    if (type === "bytes" && FLEXBUFFERS.includes(path)) return Uint8Array.of(this.below(100), 4, 1);
    if (type === "bytes" && path in NESTED) {
      const inner = this.subject.other(NESTED[path]);
      return depth > 0 ? inner.flatbuffers.encode(this.message(inner.json.shape, 0)) : undefined;
    }
    // Here JSON has no form for NaN, and a choice takes a whole number for an integer.
    if (type === "double" && (shape.form === "value" || shape.bare === "choice"))
      return this.below(99) - 0.25;
    const element = () => this.value(type, depth - 1);
    if (key !== undefined) {
      const map = {};
      this.list(this.below(4), () => set(map, this.value(key), element()));
      return map;
    }
    if (list === undefined) return element();
    const orNone = () => (type.tags && this.below(5) === 0 ? type.make() : element());
    return this.list(list === true ? 1 + this.below(4) : list, orNone);
  }

  value(type, depth) {
    if (type === "string") return this.string();
    if (type === "bytes") return this.bytes(this.below(this.pick([4, 4, 140])));
    if (type === "bool") return this.below(2) === 0;
    if (type === "float" || type === "double") return this.float(type === "float");
    if (typeof type === "string") return this.integer(type);
    if (type.fields) return this.message(type, depth);
    const declared = this.pick(Object.values(type.values));
    return type.closed || type.isNull ? declared : this.pick([declared ?? 0, this.integer(type.integer)]);
  }

  nanos() {
    return this.pick([0, 5_000_000, 120_000, 999_999_999, this.below(1e9)]);
  }

  timestamp() {
    const seconds = this.pick([0, -1, -62_135_596_800, 253_402_300_799, 59 * this.integer("uint32")]);
    return { seconds: Math.min(seconds, 253_402_300_799), nanos: this.nanos() };
  }

  duration() {
    const [seconds, nanos] = [this.pick([0, 315_576_000_000, this.below(1e9)]), this.nanos()];
    return this.below(2) === 0 ? { seconds, nanos } : { seconds: 0 - seconds, nanos: 0 - nanos };
  }

  fieldMask() {
    return { paths: this.list(this.below(3), () => this.pick(["a", "a_b", "one.two_three"])) };
  }

  any(shape, depth) {
    if (depth < 0) return {};
    const [type, codec] = this.pick(shape.types());
    return { type_url: `types/${type.name}`, value: codec.encode(this.message(type, depth - 1)) };
  }
}

export function randomValues(subject, seed, count, depth = 3) {
  const inventor = new Inventor(subject, seed);
  return inventor.list(count, (_, index) => inventor.message(subject.json.shape, index % (depth + 1)));
}
