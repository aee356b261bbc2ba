// The far end of a round trip. It decodes what it gets, and encodes that again.

import { parentPort, workerData } from "node:worker_threads";
import { openChannel, type Setup } from "./channel.js";

if (!parentPort) throw new Error("this module runs in a worker thread");
const { send, decode } = await openChannel(parentPort, workerData as Setup);
parentPort.on("message", (received) => {
  send(decode(received));
});
