// The ways to send messages to another thread. Both ends use the same one.

import type { MessagePort } from "node:worker_threads";
import type { Generated } from "../contenders/triwire.js";
import type { Plain } from "../model.js";

/** One message, or a batch. */
export type Payload = Plain | Plain[];

export interface Setup {
  library: "triwire" | "JSON" | "structured clone";
  /** Whether triwire's arrays are moved to the other thread, and not copied. */
  transfer: boolean;
  isBatch: boolean;
  /** triwire's generated module. */
  module: string;
}

export interface Channel {
  send: (payload: Payload) => void;
  decode: (received: unknown) => Payload;
}

export async function openChannel(port: Pick<MessagePort, "postMessage">, setup: Setup): Promise<Channel> {
  switch (setup.library) {
    case "structured clone":
      return {
        send(payload) {
          port.postMessage(payload);
        },
        decode: (received) => received as Payload,
      };
    case "JSON":
      return {
        send(payload) {
          port.postMessage(JSON.stringify(payload));
        },
        decode: (received) => JSON.parse(received as string) as Payload,
      };
    case "triwire": {
      const { RootProtobuf: codec } = (await import(setup.module)) as Generated;
      return {
        send(payload) {
          const bytes = Array.isArray(payload) ? codec.encodeStream(payload) : codec.encode(payload);
          port.postMessage(bytes, setup.transfer ? [bytes.buffer as ArrayBuffer] : undefined);
        },
        decode: (received) =>
          setup.isBatch ? codec.decodeStream(received as Uint8Array) : codec.decode(received as Uint8Array),
      };
    }
  }
}
