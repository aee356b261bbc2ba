/** What sort of thing went wrong. Later versions may add kinds. */
export type ErrorKind =
  | "malformed"
  | "invalidValue"
  | "missingField"
  | "unknownField"
  | "depthLimit"
  | "sizeLimit"
  | "expansionLimit";

const BRAND = /*#__PURE__*/ Symbol.for("triwire.error");
const FAULT_BRAND = /*#__PURE__*/ Symbol.for("triwire.fault");

/**
 * A message could not be read or written. Its text has the field path, the cause and the position:
 * `people[3].name: the string is not valid UTF-8 (record 2, byte 117)`.
 */
export class TriwireError extends Error {
  readonly kind: ErrorKind;
  /** The way from the root to the field, such as `people[3].name`. Empty for the root itself. */
  readonly path: string;
  /** The position in binary input, in bytes from 0. */
  readonly offset: number | undefined;
  /** The record of a stream, from 1. */
  readonly record: number | undefined;

  /** @internal */
  constructor(fault: Fault, record?: number) {
    const path = fault.path.toReversed().join("").replace(/^\./, "");
    const place = [record && `record ${record}`, fault.offset !== undefined && `byte ${fault.offset}`];
    const position = place.filter(Boolean).join(", ");
    super((path && `${path}: `) + fault.message + (position && ` (${position})`));
    this.name = "TriwireError";
    this.kind = fault.kind;
    this.path = path;
    this.offset = fault.offset;
    this.record = record;
    Object.defineProperty(this, BRAND, { value: true });
  }

  /** `import` and `require` each load a copy of this class, and an error of one must count for the other. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    return typeof value === "object" && value !== null && BRAND in value;
  }
}

/**
 * The error that codecs throw internally. Each level that it passes adds to its path, and {@link toPublicError}
 * turns it into a {@link TriwireError}.
 *
 * @internal
 */
export class Fault extends Error {
  /** The steps of the path, innermost first, each with its `.` or its brackets. */
  readonly path: string[] = [];

  constructor(
    readonly kind: ErrorKind,
    cause: string,
    public offset?: number,
  ) {
    super(cause);
    Object.defineProperty(this, FAULT_BRAND, { value: true });
  }

  /** A framing that came by `require` throws its own copy of this class into a codec that came by `import`. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    return typeof value === "object" && value !== null && FAULT_BRAND in value;
  }
}

/** @internal */
export function malformed(offset: number | undefined, cause: string): Fault {
  return new Fault("malformed", cause, offset);
}

/** @internal */
export function invalid(cause: string): Fault {
  return new Fault("invalidValue", cause);
}

export function encodingAlready(): Error {
  return invalid("a getter encodes a message while its own is being encoded");
}

export function missing(offset?: number): Error {
  return new Fault("missingField", "this required field is missing", offset);
}

/** Adds a field to the path of an error, unless it is "", and a position in its list, unless that is -1. */
export function within(error: unknown, field: string, index = -1): unknown {
  if (index !== -1) atKey(error, index);
  if (error instanceof Fault && field !== "") error.path.push(`.${field}`);
  return error;
}

export function atKey(error: unknown, key: unknown): unknown {
  if (error instanceof Fault) error.path.push(`[${show(key)}]`);
  return error;
}

/** Makes the offset of an error relative to the whole input, given the `origin` of the part that was read. */
export function shifted(error: unknown, origin: number): unknown {
  if (error instanceof Fault) error.offset = origin + (error.offset ?? 0);
  return error;
}

/** Forgets an offset that is not in the user's input, since it counts in bytes that were decoded from it. */
export function unplaced(error: unknown): unknown {
  if (error instanceof Fault) error.offset = undefined;
  return error;
}

/** Converts an error into the one that callers see. An error from the caller's own getter stays as it is. */
export function toPublicError(error: unknown, record?: number): unknown {
  const fault = error instanceof Fault ? error : engineLimit(error);
  return fault === undefined ? error : new TriwireError(fault, record);
}

function engineLimit(error: unknown): Fault | undefined {
  // The error may be of another realm.
  const text = String((error as Partial<Error> | null | undefined)?.message);
  if (/^(Maximum call stack size|too much recursion)/.test(text)) {
    return new Fault("depthLimit", "messages nest deeper than the stack's limit");
  }
  const isTooLarge = /^(Invalid string length|(Map|Set) maximum size|Array buffer allocation failed)/.test(
    text,
  );
  return isTooLarge
    ? new Fault("sizeLimit", `the message is over a limit of this JavaScript engine: ${text}`)
    : undefined;
}

/** Describes a value briefly for an error. It calls none of the value's own methods, which might throw. */
export function show(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.length > 40 ? `${value.slice(0, 40)}…` : value);
  if (typeof value === "function" || typeof value === "symbol") return `a ${typeof value}`;
  if (typeof value !== "object" || value === null) return String(value).slice(0, 40);
  const type = Object.prototype.toString.call(value).slice(8, -1);
  return type === "Object" || type === "Array" ? `an ${type.toLowerCase()}` : `an instance of ${type}`;
}
