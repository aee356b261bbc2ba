import { spawn } from "node:child_process";
import { fileURLToPath } from "node:url";
import { AnswerProtobuf, JobProtobuf } from "./generated/jobs.mjs";

const script = fileURLToPath(new URL("child.mjs", import.meta.url));
const child = spawn(process.execPath, [script], { stdio: ["pipe", "pipe", "inherit"] });

child.stdin.end(
  JobProtobuf.encodeStream([
    { id: 1, text: "to be or not to be" },
    { id: 2n ** 63n, text: "exactly" },
  ]),
);
for await (const { id, counts } of AnswerProtobuf.readStream(child.stdout)) console.log(id, counts);
