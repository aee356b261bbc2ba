import { Budget } from "../budget.js";
import { malformed, show } from "../error.js";
import { afterPrefix, type Framing } from "../framing.js";
import { be32, bigEndian } from "./big-endian.js";
import { decompress } from "./decompress.js";

/** The flags in the first byte of a frame. */
const COMPRESSED = 1;
const TRAILERS = 0x80;

/**
 * The body of a gRPC or gRPC-Web call, whose frames may be compressed. Trailers are passed over, unless they
 * say that the call failed.
 */
export const grpc: Framing = {
  name: "grpc",
  cut(bytes, at, source) {
    const flags = bytes[at];
    if (flags > COMPRESSED && flags !== TRAILERS) throw malformed(0, "the gRPC frame has unknown flags");
    if (bytes.length - at < 5) return undefined;
    const frame = afterPrefix(bytes, at, 5, bigEndian(bytes, at + 1), source);
    if (flags === 0 || frame === undefined) return frame;
    const { length, message } = frame;
    if (flags === TRAILERS) {
      checkStatus(message);
      return { length };
    }
    const budget = source.batchBudget ?? new Budget().grant(source.limits, message.length);
    return { length, message: decompress(message, budget, source.batchBudget === undefined), budget };
  },
  write(message, stream) {
    stream.push(0);
    be32.write(message, stream);
  },
};

/** The messages of a call that failed are not the whole answer. */
function checkStatus(trailers: Uint8Array): void {
  const text = decodeText(trailers);
  const value = (name: string) => new RegExp(`^[ \t]*${name}[ \t]*:(.*)`, "im").exec(text)?.[1].trim();
  const status = value("grpc-status");
  if (status === undefined) throw malformed(0, "the trailers of the gRPC call have no grpc-status");
  if (status === "0") return;
  const cause = show(percentDecoded(value("grpc-message") ?? ""));
  throw malformed(0, `the gRPC call failed with status ${show(status).slice(1, -1)}: ${cause}`);
}

/** Unlike `decodeURIComponent` it takes any text, as gRPC demands. */
function percentDecoded(text: string): string {
  const bytes = (run: string) => Uint8Array.from(run.slice(1).split("%"), (digits) => parseInt(digits, 16));
  return text.replace(/(?:%[\da-f]{2})+/gi, (run) => decodeText(bytes(run)));
}

function decodeText(bytes: Uint8Array): string {
  // A browser decodes no shared memory, so the bytes are copied.
  return new TextDecoder("utf-8", { ignoreBOM: true }).decode(new Uint8Array(bytes));
}
