/**
 * What `JSON.parse` does not tell: the digits of a number that it rounds, and a key that is given twice.
 *
 * Quick tests rule both out for nearly all text. The rest is parsed again, with these as raw strings.
 */

import { isDouble, isFloatTie, raw } from "./numbers.js";

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const SPACE = 0x20;

function isEscaped(json: string, at: number): boolean {
  let start = at;
  while (json.charCodeAt(start - 1) === BACKSLASH) start--;
  return (at - start) % 2 === 1;
}

/** Returns an upper bound on the number of keys in the text. */
export function mostKeys(json: string): number {
  let count = 0;
  for (let at = json.indexOf(":"); at >= 0; at = json.indexOf(":", at + 1)) {
    let before = at - 1;
    while (json.charCodeAt(before) <= SPACE) before--;
    if (json.charCodeAt(before) === QUOTE && !isEscaped(json, before)) count++;
  }
  return count;
}

/**
 * Whether a number that is not whole may have been parsed as a whole one. That happens only to a number of at
 * least 16 digits, or to one that is too small for a double.
 */
export function mayHideFraction(json: string): boolean {
  // The pattern starts at a minus or a point, which are quick to find. It does not mistake a UUID for an
  // exponent.
  if (!/-(?<=\d[eE]-)\d+(?![\w"-])|\.(?:0{7}|9{7}|\d{8,}[eE]|(?<=\d{8}\.))/.test(json)) return false;
  if (/[eE]-\d{3}/.test(json)) return true;
  for (const [number] of json.matchAll(/[\d.]{16,}(?:[eE][+-]?\d+)?/g)) {
    if (isWholeFloat(number)) return true;
  }
  return false;
}

/** Whether the text may spell a whole number as a float, as in `1.0` and `1e3`. */
export function mayHaveWholeFloat(json: string): boolean {
  return /\.0+(?!\d)|\d[eE]/.test(json);
}

/** Whether there may be a number with more digits than a double has, or one that is too near to zero for them. */
export function mayRound(json: string): boolean {
  return /\d[\d.]{15}|\d[eE]-\d{3}/.test(json);
}

function isWholeFloat(number: string): boolean {
  return /[.eE]/.test(number) && Number.isInteger(Number(number));
}

/** In valid JSON, makes a raw string of each number that needs its digits, and of each key that is repeated. */
export function withRawTokens(json: string): string {
  const objects: Set<string>[] = [];
  let [result, copied] = ["", 0];
  const replace = (start: number, end: number, text: string) => {
    result += `${json.slice(copied, start)}"${raw(text)}"`;
    copied = end;
  };
  // The quotes of the latest string. The second is before the first while it is open.
  let [opening, closing] = [-1, -1];
  for (const { 0: token, index } of json.matchAll(/\\.|["{}:]|-?\d[\d.eE+-]*/g)) {
    if (closing < opening) {
      if (token === '"') closing = index;
    } else if (token === '"') {
      opening = index;
    } else if (token === "{") {
      objects.push(new Set());
    } else if (token === "}") {
      objects.pop();
    } else if (token === ":") {
      const [keys, key] = [
        objects[objects.length - 1],
        JSON.parse(json.slice(opening, closing + 1)) as string,
      ];
      if (keys.has(key)) replace(opening, closing + 1, json.slice(opening + 1, closing));
      keys.add(key);
    } else if (
      Math.abs(+token) > Number.MAX_SAFE_INTEGER ||
      isWholeFloat(token) ||
      isFloatTie(+token) ||
      (mayRound(token) && !isDouble(token))
    ) {
      replace(index, index + token.length, token);
    }
  }
  return result + json.slice(copied);
}

/** Replaces each `NaN`, `Infinity` and `-Infinity` that stands without quotes, as Python writes them. */
export function replaceBareNames(json: string, replace: (name: string) => string): string {
  let isInString = false;
  return json.replace(/\\.|"|(?:NaN|-?Infinity)(?!\s*:)/g, (token) => {
    if (token === '"') isInString = !isInString;
    return isInString || /^["\\]/.test(token) ? token : replace(token);
  });
}
