/** Opens the compressed frames of gRPC with what the platform has. */

import type { Budget } from "../budget.js";
import { malformed } from "../error.js";
import { tooLarge } from "../limits.js";
import { GrowingBuffer } from "../stream.js";
import { bigEndian } from "./big-endian.js";

type Method = "gzip" | "deflate";
type Inflate = (
  frame: Uint8Array,
  options: { maxOutputLength: number; info: true },
) => { buffer: Uint8Array; engine: { bytesWritten: number } };

/** Node has this from 20.16 on. Unlike an import, it is nothing that a bundler would try to resolve. */
interface Node {
  readonly process?: { getBuiltinModule?(name: "zlib"): { gunzipSync: Inflate; inflateSync: Inflate } };
}

/**
 * The message is taken from `budget`. Only Node's zlib gives it at once, so elsewhere the caller must be able
 * to wait.
 */
export function decompress(
  frame: Uint8Array,
  budget: Budget,
  canWait: boolean,
): Uint8Array | Promise<Uint8Array> {
  const [method, { limits }] = [methodOf(frame), budget];
  const most = Math.min(limits.maxSize, budget.left);

  /** Without a message, there were more than `most` bytes. */
  function accept(message: Uint8Array | undefined): Uint8Array {
    const size = message?.length ?? most + 1;
    if (size > limits.maxSize) throw tooLarge(limits);
    budget.charge(size);
    return message!;
  }

  function refuse(error: unknown): Uint8Array {
    const { code, message } = error as Error & { code?: unknown };
    if (code === "ERR_BUFFER_TOO_LARGE") return accept(undefined);
    throw malformed(0, `cannot read the gRPC frame as ${method}: ${message}`);
  }

  const zlib = (globalThis as Node).process?.getBuiltinModule?.("zlib");
  if (zlib === undefined) {
    if (canWait) return byStream(frame, method, most).then(accept, refuse);
    throw malformed(
      0,
      "the gRPC frame is compressed, and on this platform only readStream can decompress it",
    );
  }
  let message;
  try {
    const inflate = method === "gzip" ? zlib.gunzipSync : zlib.inflateSync;
    const { buffer, engine } = inflate(frame, { maxOutputLength: most + 1, info: true });
    // zlib would drop the rest in silence. Only gzip may be padded, with zeros.
    if (frame.subarray(engine.bytesWritten).some((byte) => byte !== 0 || method !== "gzip")) {
      throw new Error("bytes follow the compressed data");
    }
    message = buffer;
  } catch (error) {
    return refuse(error);
  }
  return accept(message);
}

/** Only a header of the call names the method, and the body lacks that. */
function methodOf(frame: Uint8Array): Method {
  const start = bigEndian(frame, 0);
  if (start >>> 8 === 0x1f8b08) return "gzip";
  if ((frame[0] & 0x8f) === 8 && (start >>> 16) % 31 === 0) return "deflate";
  // Newer versions of Node have zstd, but take a frame that is cut short for a whole one.
  throw malformed(
    0,
    start === 0x28b52ffd
      ? "the gRPC frame is compressed with zstd, which the JavaScript runtime does not read"
      : "the gRPC frame is marked as compressed, but is not gzip or deflate",
  );
}

async function byStream(frame: Uint8Array, method: Method, most: number): Promise<Uint8Array | undefined> {
  // A decompressor may finish all that it was given before it yields anything, so it is given little at a
  // time.
  const PIECE = 4096;
  let at = 0;
  const pieces = new ReadableStream({
    pull(to) {
      if (at >= frame.length) to.close();
      else to.enqueue(new Uint8Array(frame.subarray(at, (at += PIECE))));
    },
  });
  const reader = pieces.pipeThrough(new DecompressionStream(method)).getReader();
  const message = new GrowingBuffer();
  while (message.length <= most) {
    const { value } = await reader.read();
    if (value === undefined) return message.content();
    message.append(value);
  }
  await reader.cancel();
  return undefined;
}
