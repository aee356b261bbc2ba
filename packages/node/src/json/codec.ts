import { malformed, toPublicError, show } from "../error.js";
import { bounds, type Options, tooLarge } from "../limits.js";
import { wrongType } from "../values.js";
import { withoutFalseMarks, unquoteRaw } from "./numbers.js";
import { JsonReader, Rounded } from "./read.js";
import type { Settings } from "./settings.js";
import type { MessageShape } from "./shapes.js";
import { withRawTokens } from "./source.js";
import { JsonWriter } from "./write.js";

export interface JsonOptions extends Options {
  /**
   * `proto` is ProtoJSON, and the default for a `.proto`. `plain` has the schema's own names and 64-bit integers
   * as exact numbers, and is the default for a `.fbs` and for an inferred schema.
   */
  readonly style?: "proto" | "plain";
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
    return { style, limits: bounds(options) };
  }

  function stringify(value: Init, options?: JsonOptions): string {
    const settings = settingsOf(options);
    try {
      const writer = new JsonWriter(settings);
      const text = JSON.stringify(writer.message(shape, value, settings.limits.maxDepth));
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

function read(shape: MessageShape, text: string, settings: Settings): unknown {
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
