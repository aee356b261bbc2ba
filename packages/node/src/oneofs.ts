/** The members of a oneof are properties of their message, of which at most one is set. */

import { invalid } from "./error.js";
import { namesIn } from "./properties.js";
import { type Fields, type Int64, object, own } from "./values.js";

/**
 * Clears the other members before one is read from Protobuf, where the last counts. Returns the new `isSet`.
 */
export function choose(isSet: boolean, message: Fields, members: readonly string[], chosen: string): true {
  if (isSet) {
    for (const member of members) {
      if (member === chosen) continue;
      // Without a property of its own, the message would show the inherited one.
      if (member in Object.prototype) message[member] = undefined;
      else Reflect.deleteProperty(message, member);
    }
  }
  return true;
}

/** Throws if another member of the oneof was already set. Returns the new `isSet`. */
export function onlyMember(isSet: boolean, oneof: string): true {
  if (isSet) throw invalid(`more than one member of \`${oneof}\` is set`);
  return true;
}

export function checkOneof(message: Fields, members: readonly string[], oneof: string): void {
  let isSet = false;
  for (const member of members) {
    if (own(message, member) != null) isSet = onlyMember(isSet, oneof);
  }
}

/** The tag of the member that a union has, or 0. */
export function tagOf(union: unknown, tags: Readonly<Record<string, Int64>>): Int64 {
  const members = object(union);
  let tag: Int64 = 0;
  for (const name of namesIn(members)) {
    if (!Object.hasOwn(tags, name) || members[name] == null) continue;
    if (tag !== 0) throw invalid("more than one member of the union is set");
    tag = tags[name];
  }
  return tag;
}
