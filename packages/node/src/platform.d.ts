// All that the runtime takes from beyond the language itself. Browsers and Node both have it.

declare class TextEncoder {
  encode(text: string): Uint8Array;
  encodeInto(text: string, target: Uint8Array): { read: number; written: number };
}

declare class TextDecoder {
  constructor(encoding: "utf-8", options: { fatal?: boolean; ignoreBOM?: boolean });
  decode(bytes: Uint8Array): string;
}

declare function atob(base64: string): string;
declare function btoa(bytes: string): string;

declare class DecompressionStream {
  constructor(format: "gzip" | "deflate");
}

declare class ReadableStream {
  constructor(source: { pull(controller: { enqueue(chunk: Uint8Array): void; close(): void }): void });
  pipeThrough(transform: DecompressionStream): ReadableStream;
  getReader(): { read(): Promise<{ value?: Uint8Array }>; cancel(): Promise<void> };
}
