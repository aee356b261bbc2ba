// Where native JSON is expected to win, measured on the chat message.

import { generateTriwire } from "../generate/triwire.js";
import type { Options } from "../options.js";
import type { Results } from "../report.js";
import { Workload } from "../workload.js";
import { coldStarts } from "./cold.js";
import { roundTrips } from "./round-trip.js";

export async function losses(options: Options): Promise<Results[]> {
  const workload = new Workload(options.workloads, "chat");
  generateTriwire(workload);
  return [...(await coldStarts(workload, options)), ...(await roundTrips(workload, options))];
}
