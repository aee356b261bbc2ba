// Interleaved rounds, and the figure that is taken from them.

import type { Options } from "./options.js";

/** One form of a library. */
export interface Runner {
  library: string;
  /** Does a round's work and gives the nanoseconds for one unit of it. */
  pass(): number | Promise<number>;
}

/** After this many rounds, a form that takes HOPELESS times as long as another of its library is dropped. */
const TRIAL_ROUNDS = 10;
const HOPELESS = 1.5;

/** Gives the nanoseconds of each library's fastest form. */
export async function race(runners: Runner[], options: Options): Promise<Map<string, number>> {
  const all = runners.map((runner) => ({ runner, times: new Array<number>() }));
  const best = (library: string) =>
    Math.min(
      ...all.filter(({ runner }) => runner.library === library).map(({ times }) => lowerDecile(times)),
    );
  let running = all;
  const deadline = performance.now() + options.seconds * 1000;
  for (let round = 0; round < options.rounds || performance.now() < deadline; round++) {
    if (round === TRIAL_ROUNDS) {
      running = all.filter(({ runner, times }) => lowerDecile(times) < HOPELESS * best(runner.library));
    }
    for (let turn = 0; turn < running.length; turn++) {
      const { runner, times } = running[(round + turn) % running.length];
      times.push(await runner.pass());
    }
  }
  return new Map(runners.map(({ library }) => [library, best(library)]));
}

/** Noise only ever adds time. */
function lowerDecile(times: number[]): number {
  return times.toSorted((a, b) => a - b)[Math.floor(times.length / 10)];
}

export function nanosecondsSince(start: number): number {
  return (performance.now() - start) * 1e6;
}
