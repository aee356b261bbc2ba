// The process of one workload, whose code has then seen no other's types. Its arguments are the workload's
// name and the suite's options.

import { contest } from "./contest.js";
import { parseOptions } from "./options.js";
import { Workload } from "./workload.js";

const [name, ...args] = process.argv.slice(2);
const options = parseOptions(args);
process.stdout.write(JSON.stringify(await contest(new Workload(options.workloads, name), options)));
