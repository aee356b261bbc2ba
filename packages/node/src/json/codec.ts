import { malformed, toPublicError, show } from "../error.js";
import { bounds, type Options, tooLarge } from "../limits.js";
import { suggestion } from "../properties.js";
import { wrongType } from "../values.js";
import { raw, withoutFalseMarks, unquoteRaw } from "./numbers.js";
import { JsonReader, Rounded } from "./read.js";
import type { Settings } from "./settings.js";
import { hexNamesOf, type MessageShape } from "./shapes.js";
import { replaceBareNames, withRawTokens } from "./source.js";
import { JsonWriter } from "./write.js";

export interface JsonOptions extends Options {
  /**
   * `proto` is ProtoJSON, and the default for a `.proto`. `plain` has the schema's own names and 64-bit integers
   * as exact numbers, and is the default for a `.fbs` and for an inferred schema.
   */
  readonly style?: "proto" | "plain";
  /** Also print the fields without presence that have their default, and empty lists and maps. */
  readonly defaults?: boolean;
  /** Print each enum value as its number. */
  readonly enumNumbers?: boolean;
  /** Indent by two spaces. */
  readonly pretty?: boolean;
  /** The names or keys of the fields of bytes that are printed and parsed as hex, in whichever message they are. */
  readonly hex?: readonly string[];
}

/** Reads and writes one type as JSON. Bad input and bad values throw a `TriwireError`. */
export interface JsonCodec<Value, Init = Value> {
  readonly stringify: (value: Init, options?: JsonOptions) => string;
  readonly parse: (text: string, options?: JsonOptions) => Value;
}

export function jsonCodec<Value, Init>(
  shape: MessageShape,
  ownStyle: Settings["style"],
): JsonCodec<Value, Init> {
  function settingsOf(options: JsonOptions | undefined): Settings {
    const style: unknown = options?.style ?? ownStyle;
    if (style !== "proto" && style !== "plain") throw new RangeError(`there is no JSON style ${show(style)}`);
    const hex = options?.hex;
    if (hex !== undefined) checkHexNames(shape, hex);
    return {
      style,
      limits: bounds(options),
      defaults: Boolean(options?.defaults),
      enumNumbers: Boolean(options?.enumNumbers),
      hex,
    };
  }

  function stringify(value: Init, options?: JsonOptions): string {
    const settings = settingsOf(options);
    try {
      const writer = new JsonWriter(settings);
      const json = writer.message(shape, value, settings.limits.maxDepth);
      const text = options?.pretty ? JSON.stringify(json, null, 2) : JSON.stringify(json);
      if (text.length > settings.limits.maxSize) throw tooLarge(settings.limits);
      return writer.hasRaw ? unquoteRaw(text) : text;
    } catch (error) {
      throw toPublicError(error);
    }
  }

  function parse(text: string, options?: JsonOptions): Value {
    const settings = settingsOf(options);
    try {
      if (typeof text !== "string") throw wrongType(text, "JSON in a string");
      if (text.length > settings.limits.maxSize) throw tooLarge(settings.limits);
      return read(shape, withoutFalseMarks(text.replace(/^\ufeff/, "")), settings) as Value;
    } catch (error) {
      throw toPublicError(error instanceof SyntaxError ? malformed(undefined, error.message) : error);
    }
  }

  return { stringify, parse };
}

function checkHexNames(shape: MessageShape, names: unknown): void {
  if (!Array.isArray(names)) throw new RangeError(`hex must be an array of names, not ${show(names)}`);
  for (const name of names as string[]) {
    if (hexNamesOf(shape).has(name)) continue;
    const hint = suggestion(String(name), [...hexNamesOf(shape)]);
    throw new RangeError(`cannot spell ${show(name)} in hex: no field of bytes has that name.${hint}`);
  }
}

function read(shape: MessageShape, text: string, settings: Settings): unknown {
  try {
    return readStrict(shape, text, settings);
  } catch (error) {
    if (!(error instanceof SyntaxError) || settings.style !== "plain") throw error;
  }
  // A stand-in of the same length leaves any other fault at its position.
  JSON.parse(replaceBareNames(text, (name) => "0".padEnd(name.length)));
  return readStrict(
    shape,
    replaceBareNames(text, (name) => `"${raw(name)}"`),
    settings,
  );
}

function readStrict(shape: MessageShape, text: string, settings: Settings): unknown {
  const { limits } = settings;
  const reader = () =>
    new JsonReader(settings, shape.exact === true && settings.style === "plain").grant(limits, text.length);
  let exact;
  try {
    const first = reader();
    const value = first.message(shape, JSON.parse(text), limits.maxDepth);
    if (!first.needsSecondPass(text) || (exact = withRawTokens(text)) === text) return value;
  } catch (error) {
    if (!(error instanceof Rounded)) throw error;
  }
  return reader().message(shape, JSON.parse(exact ?? withRawTokens(text)), limits.maxDepth);
}
