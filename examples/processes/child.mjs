import { AnswerProtobuf, JobProtobuf } from "./generated/jobs.mjs";

for await (const { id, text } of JobProtobuf.readStream(process.stdin, { maxSize: 1 << 20 })) {
  const counts = Object.create(null);
  for (const word of text.split(" ")) counts[word] = (counts[word] ?? 0) + 1;
  process.stdout.write(AnswerProtobuf.encodeStream([{ id, counts }]));
}
