// The timed loop. Each contender imports its own copy, so that the call of `step` has one target for all.

const SLOTS = 16;

/** Results escape into here, so that the compiler cannot leave out the work of making them. */
const sink: unknown[] = Array.from({ length: SLOTS }, () => null);

/** Calls `step` for the inputs from `start` to before `end`, and gives the last result. */
export function loop<I>(step: (input: I) => unknown, inputs: I[], start: number, end: number): unknown {
  for (let index = start; index < end; index++) sink[index & (SLOTS - 1)] = step(inputs[index]);
  return sink[(end - 1) & (SLOTS - 1)];
}
