// Objects go to a worker thread and come back as objects, one trip at a time.

import { Worker } from "node:worker_threads";
import { moduleUrl } from "../contenders/triwire.js";
import { loadModel, type Message, type Plain } from "../model.js";
import { type Options, selects } from "../options.js";
import { nanosecondsSince, race, type Runner } from "../race.js";
import { type Results, toRows } from "../report.js";
import { assertSame } from "../same.js";
import type { Workload } from "../workload.js";
import { openChannel, type Payload, type Setup } from "./channel.js";

const OPERATION = "worker round trip";
const BATCH = 100;
const FORMS = [
  { library: "triwire", transfer: false },
  { library: "triwire", transfer: true },
  { library: "JSON", transfer: false },
  { library: "structured clone", transfer: false },
] as const;

export async function roundTrips(workload: Workload, options: Options): Promise<Results[]> {
  const [model, module] = [loadModel(workload), moduleUrl(workload, "proto")];
  const values = workload.lines().map((line) => JSON.parse(line) as Plain);
  const batches = Array.from({ length: Math.ceil(values.length / BATCH) }, (_, batch) =>
    Array.from({ length: BATCH }, (_, index) => values[(batch * BATCH + index) % values.length]),
  );
  const cases = [
    { name: "1 message", isBatch: false, payloads: values, tripsPerRound: 1000 },
    { name: `batch of ${BATCH}`, isBatch: true, payloads: batches, tripsPerRound: 50 },
  ];
  const results = [];
  for (const { name, isBatch, payloads, tripsPerRound } of cases) {
    const forms = FORMS.filter(({ library }) => selects(options, [OPERATION, name, library]));
    if (forms.length === 0) continue;
    const echoes = forms.map((form) => new Echo({ ...form, isBatch, module }, payloads));
    try {
      const runners = [];
      for (const echo of echoes) runners.push(await echo.checkedRunner(model, tripsPerRound));
      const rows = options.check ? [] : toRows(OPERATION, name, await race(runners, options));
      results.push({ checked: runners.length, rows });
    } finally {
      await Promise.all(echoes.map((echo) => echo.worker.terminate()));
    }
  }
  return results;
}

/** A contender's own worker. */
class Echo {
  readonly worker: Worker;

  constructor(
    private readonly setup: Setup,
    private readonly payloads: Payload[],
  ) {
    this.worker = new Worker(new URL("echo-worker.js", import.meta.url), { workerData: setup });
  }

  /** The check sends every payload, which also warms up both ends. */
  async checkedRunner(model: Message, tripsPerRound: number): Promise<Runner> {
    const trip = await this.connect();
    for (const payload of this.payloads) {
      const returned = [await trip(payload)].flat();
      [payload].flat().forEach((expected, index) => {
        assertSame(model, returned[index], expected);
      });
    }
    let next = 0;
    return {
      library: this.setup.library,
      pass: async () => {
        const start = performance.now();
        for (let count = 0; count < tripsPerRound; count++) {
          await trip(this.payloads[next++ % this.payloads.length]);
        }
        return nanosecondsSince(start) / tripsPerRound;
      },
    };
  }

  private async connect(): Promise<(payload: Payload) => Promise<Payload>> {
    const { send, decode } = await openChannel(this.worker, this.setup);
    let arrive: (payload: Payload) => void;
    this.worker.on("message", (received) => {
      arrive(decode(received));
    });
    return (payload) =>
      new Promise((resolve) => {
        arrive = resolve;
        send(payload);
      });
  }
}
