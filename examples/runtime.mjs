// Calls tools from a program: a read runs, a change waits for a yes, a catastrophe is refused.
import { createRuntime, wordRequest } from "opsbelt";

const runtime = await createRuntime();

const read = await runtime.call("shell", { command: "df -h /" });
console.log(read.text);

const change = await runtime.call(
  "shell",
  { command: "systemctl restart nginx" },
  {
    // Put the question to a person here. This approver shows it and always says no.
    approver(request) {
      console.log(wordRequest(request));
      return { verdict: "declined", by: "example", note: "only an example" };
    },
  },
);
console.log(change.status);

// assess() only grades: it never runs the command.
console.log(await runtime.assess("mkfs.ext4 /dev/sda1"));

await runtime.close();
