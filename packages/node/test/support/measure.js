/** Runs one job of memory.test.js in a process of its own, and prints its outcome and the peak of its memory. */

import { pathToFileURL } from "node:url";
import { attempt } from "./compare.js";
import { JOBS } from "./jobs.js";

const [module, name] = process.argv.slice(2);
const generated = await import(pathToFileURL(module));
const { value, error } = attempt(() => JOBS[name].run(generated));
console.log(JSON.stringify({ outcome: error?.kind ?? value, peak: process.resourceUsage().maxRSS / 1024 }));
