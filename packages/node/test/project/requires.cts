import triwire = require("triwire");
import framings = require("triwire/framings");

export = async function results(): Promise<unknown[]> {
  const { NoteProtobuf } = await import("./chat.mjs");
  const imports = await import("./imports.mjs");
  try {
    return [NoteProtobuf.decodeStream(Uint8Array.of(0xff), { framing: framings.grpc })];
  } catch (error) {
    // The module has the package by `import`, which is another copy of it.
    return [...imports.results, error instanceof triwire.TriwireError, imports.isRefusal(error)];
  }
};
