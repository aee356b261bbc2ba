// Private copies of modules. V8 keeps what it learns about types with the code, so contenders that shared a
// function would slow each other down.

import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const require = createRequire(import.meta.url);
let copies = 0;

/** A new copy of an ES module. What it imports is shared. */
export function importCopy(location: string | URL): Promise<unknown> {
  const url = typeof location === "string" ? pathToFileURL(location) : location;
  return import(`${url.href}?copy=${++copies}`);
}

/** New copies of CommonJS modules and of all that they require, which they share with one another. */
export function requireCopies(...specifiers: string[]): unknown[] {
  for (const path of Object.keys(require.cache)) Reflect.deleteProperty(require.cache, path);
  return specifiers.map((specifier) => require(specifier) as unknown);
}
