// Equality of records, with an absent field equal to its default.

import { inspect } from "node:util";
import type { Field, Message, Plain } from "./model.js";

export function assertSame(message: Message, actual: unknown, expected: Plain): void {
  const difference = inMessage(message, actual as Plain, expected);
  if (difference !== undefined) throw new Error(message.name + difference);
}

function inMessage(message: Message, actual: Plain, expected: Plain): string | undefined {
  for (const field of message.fields) {
    const compare = field.repeated ? inList : inItem;
    const difference = compare(field, actual[field.name], expected[field.name]);
    if (difference !== undefined) return `.${field.name}${difference}`;
  }
  return undefined;
}

function inList(field: Field, actual: unknown, expected: unknown): string | undefined {
  const [items, expectedItems] = [(actual ?? []) as unknown[], (expected ?? []) as unknown[]];
  if (items.length !== expectedItems.length) return `.length${mismatch(items.length, expectedItems.length)}`;
  for (let index = 0; index < items.length; index++) {
    const difference = inItem(field, items[index], expectedItems[index]);
    if (difference !== undefined) return `[${index}]${difference}`;
  }
  return undefined;
}

function inItem(field: Field, actual: unknown, expected: unknown): string | undefined {
  if (field.message && actual && expected)
    return inMessage(field.message, actual as Plain, expected as Plain);
  return (actual ?? field.absent) === (expected ?? field.absent) ? undefined : mismatch(actual, expected);
}

function mismatch(actual: unknown, expected: unknown): string {
  return ` is ${inspect(actual)}, not ${inspect(expected)}`;
}
