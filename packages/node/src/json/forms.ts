/** The strings that stand for bytes, a Timestamp, a Duration and a FieldMask. */

import { invalid, show } from "../error.js";
import { wrongType } from "../values.js";

export interface Time {
  readonly seconds: number;
  readonly nanos: number;
}

const BILLION = 1_000_000_000;
/** 0001-01-01T00:00:00Z and 9999-12-31T23:59:59Z. */
const EARLIEST = -62_135_596_800;
const LATEST = 253_402_300_799;
/** Ten thousand years. */
const LONGEST = 315_576_000_000;

export function formatBase64(bytes: Uint8Array): string {
  let binary = "";
  // The bytes are converted in pieces, since the number of a function's arguments is limited.
  for (let at = 0; at < bytes.length; at += 4096) {
    binary += Reflect.apply(String.fromCharCode, null, bytes.subarray(at, at + 4096)) as string;
  }
  return btoa(binary);
}

/** Accepts the standard or the URL-safe alphabet, with or without padding. */
export function parseBase64(text: string): Uint8Array {
  const digits = text.replace(/==?$/, "");
  const isOneAlphabet = !/[^A-Za-z\d+/]/.test(digits) || !/[^\w-]/.test(digits);
  const isWhole = digits.length % 4 !== 1 && text.length - digits.length <= (-digits.length & 3);
  if (!isOneAlphabet || !isWhole) throw wrongType(text, "base64");
  const binary = atob(digits.replaceAll("-", "+").replaceAll("_", "/"));
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}

export function formatHex(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export function parseHex(text: string): Uint8Array {
  if (text.length % 2 !== 0 || /[^\da-f]/i.test(text))
    throw wrongType(text, "hex, with two digits for each byte");
  return new Uint8Array(text.length / 2).map((_, at) => parseInt(text.slice(2 * at, 2 * at + 2), 16));
}

/** Spells nanoseconds as a fraction of 0, 3, 6 or 9 digits. */
function fraction(nanos: number): string {
  return nanos === 0 ? "" : `.${String(nanos).padStart(9, "0")}`.replace(/(000)+$/, "");
}

function parseNanos(digits = ""): number {
  return Number(digits.padEnd(9, "0"));
}

function outOfRange({ seconds, nanos }: Time, type: string): Error {
  return invalid(`${seconds} s and ${nanos} ns are out of range for a ${type}`);
}

export function formatTimestamp(time: Time): string {
  const { seconds, nanos } = time;
  if (seconds < EARLIEST || seconds > LATEST || nanos < 0 || nanos >= BILLION)
    throw outOfRange(time, "Timestamp");
  return `${new Date(1000 * seconds).toISOString().slice(0, 19)}${fraction(nanos)}Z`;
}

export function parseTimestamp(text: string): Time {
  const form = /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.(\d{1,9}))?(Z|[+-](?:[01]\d|2[0-3]):[0-5]\d)$/;
  const [, local = "", digits, zone] = form.exec(text) ?? [];
  const seconds = Date.parse(local + zone) / 1000;
  // The date is printed and compared, because `Date` reads the 30th of February as a day in March.
  if (seconds >= EARLIEST && seconds <= LATEST && new Date(`${local}Z`).toISOString().startsWith(local)) {
    return { seconds, nanos: parseNanos(digits) };
  }
  throw wrongType(text, 'an RFC 3339 time such as "2024-05-01T12:00:00Z"');
}

export function formatDuration(time: Time): string {
  const { seconds, nanos } = time;
  if (Math.abs(seconds) > LONGEST || Math.abs(nanos) >= BILLION || seconds * nanos < 0) {
    throw outOfRange(time, "Duration");
  }
  return `${seconds < 0 || nanos < 0 ? "-" : ""}${Math.abs(seconds)}${fraction(Math.abs(nanos))}s`;
}

export function parseDuration(text: string): Time {
  const [, minus, whole, digits] = /^(-?)(\d+)(?:\.(\d{1,9}))?s$/.exec(text) ?? [];
  if (!(Number(whole) <= LONGEST)) throw wrongType(text, 'a duration such as "1.5s"');
  // Subtracting from 0 gives no -0.
  const signed = (part: number) => (minus ? 0 - part : part);
  return { seconds: signed(Number(whole)), nanos: signed(parseNanos(digits)) };
}

function snakeCase(path: string): string {
  return path.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}

export function formatFieldMask(paths: readonly string[]): string {
  const camelCase = (path: string) => {
    const camel = path.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());
    if (/^[^,_]+$/.test(camel) && snakeCase(camel) === path) return camel;
    throw invalid(`the path ${show(path)} has no lowerCamel form that reads back`);
  };
  return paths.map(camelCase).join();
}

export function parseFieldMask(text: string): string[] {
  if (text.includes("_")) throw wrongType(text, "paths in lowerCamel, with commas between");
  return text.split(",").filter(Boolean).map(snakeCase);
}
