/** The memory that reading may take. Costs are the bytes of V8's objects, as in the generator's `costs.rs`. */

import { Fault } from "./error.js";
import { type Bounds, DEFAULTS } from "./limits.js";

/** A message that is smaller than this gets the budget of one of this size. */
const LEAST_SIZE = 8 << 20;
/** The budget stops growing at this size, at about 2 GiB, because a heap that runs out ends the process. */
const MOST_SIZE = 32 << 20;
const MARGIN = 256 << 10;

/** The cost of a Uint8Array, without its content. */
export const BYTES_COST = 200;
/** The cost of an array, without its elements. */
export const LIST_COST = 48;
/** The cost of one entry in the object that holds a map. */
export const ENTRY_COST = 96;

/** V8 ends the process when an array that is somewhat longer has to grow. */
export const LONGEST_LIST = 80_000_000;
/**
 * Long arrays are joined from pieces of this length, since `new Array` makes a hash table of a much longer
 * one.
 */
const PIECE = 1 << 20;

const NO_LIST = /*#__PURE__*/ Object.freeze([]);
const NO_MAP = /*#__PURE__*/ Object.freeze({});

/** Frozen empty values, which absent fields share once their own have used up a quarter of the budget. */
export interface Empties {
  readonly list: readonly never[];
  readonly map: object;
  readonly bytes: Uint8Array;
}

/** Replaces a shared empty list or map by a new one, so that a reader can add to it. */
export function thawed(held: unknown): unknown {
  return held === NO_LIST ? [] : held === NO_MAP ? {} : held;
}

/**
 * Returns `make`, after showing V8 an object of its shape whose number fields hold something else. Without
 * that, one fraction in a field would make V8 box that field in every object, even where it is zero.
 */
export function unboxed<Make extends () => Record<string, unknown>>(make: Make): Make {
  const sample = make();
  for (const name of Object.keys(sample)) if (typeof sample[name] === "number") sample[name] = undefined;
  return make;
}

export class Budget {
  limits = DEFAULTS;
  left = 0;
  /** How many more bytes may be spent on the empty values of absent fields. */
  private spare = 0;
  private shared: Empties | undefined = undefined;

  /** Starts a new budget for input of `size` bytes. */
  grant(limits: Bounds, size: number): this {
    if (this.limits !== limits) this.limits = limits;
    const counted = Math.min(Math.max(size, Math.min(limits.maxSize, LEAST_SIZE)), MOST_SIZE);
    this.left = limits.maxExpansion * (counted + MARGIN);
    this.spare = this.left / 4;
    this.shared = undefined;
    return this;
  }

  /** Takes over what is left of another budget. */
  resume(other: Budget): this {
    this.left = other.left;
    this.spare = other.spare;
    this.shared = other.shared;
    return this;
  }

  charge(cost: number, at?: number): void {
    if ((this.left -= cost) < 0) throw tooMuchMemory(this.limits, at);
  }

  /** Charges `cost` bytes for the empty values of a new message. If that is too much, returns shared ones. */
  empties(cost: number, at?: number): Empties | undefined {
    // The bytes are not shared with other input, since a program may transfer them.
    if (cost > this.spare) return (this.shared ??= { list: NO_LIST, map: NO_MAP, bytes: new Uint8Array(0) });
    this.spare -= cost;
    this.charge(cost, at);
    return undefined;
  }
}

function tooMuchMemory(limits: Bounds, offset?: number): Error {
  const cause = `reading the message takes more memory than the limit allows (maxExpansion is ${limits.maxExpansion})`;
  return new Fault("expansionLimit", cause, offset);
}

export function listTooLong(offset: number): Error {
  return new Fault("sizeLimit", `the list has more than the limit of ${LONGEST_LIST} elements`, offset);
}

/** An array to fill, which takes no more memory on the way than in the end. */
export function longList<Element>(length: number): Element[] {
  const pieces = new Array<Element[]>(Math.floor(length / PIECE)).fill(new Array<Element>(PIECE));
  return new Array<Element>(length % PIECE).concat(...pieces);
}
