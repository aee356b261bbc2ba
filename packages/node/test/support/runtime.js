/** The runtime, except that a JSON codec shows the description of its type, from which values can be invented. */

import * as runtime from "triwire/v1";

export * from "triwire/v1";

export function jsonCodec(shape, ...others) {
  return { ...runtime.jsonCodec(shape, ...others), shape };
}
