import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { run, writeFiles } from "../lab/components/process.ts";
import { harmlessChange } from "../support/change.ts";
import { sandbox } from "../support/sandbox.ts";
import { atTerminal } from "../support/terminal.ts";
import { CLIENTS } from "./clients.ts";
import { clientProgram, installedCli } from "./install.ts";

const LONG_OUTPUT =
  "seq -f 'request %g served' 25000; echo 'FATAL: disk quota exceeded'; seq -f 'request %g served' 25001 50000";

// Clients wrap a result in text or JSON of their own, so a marker need not start a line.
const idIn = (text, name) => text.match(new RegExp(`\\[${name}=(\\w+)\\]`))?.[1];

test.each(CLIENTS)("$name: a read, a long output, and a change that runs once approved", async (client) => {
  const box = sandbox();
  const change = harmlessChange(box);

  // The model's side: it yields a call, and gets back the result as the client shows it.
  async function* conversation() {
    const read = yield ["shell", { command: "echo $((6 * 7)) apples" }];
    expect(read).toMatch(/42 apples.+\[exit_code=0\]/s);

    const long = yield ["shell", { command: LONG_OUTPUT }];
    expect(long).toMatch(/FATAL: disk quota exceeded.+\[exit_code=0\]/s);
    expect(long.length).toBeLessThan(12_000);
    const found = yield ["read_output", { id: idIn(long, "output_id"), grep: "request 31337 " }];
    expect(found).toContain("request 31337 served");

    const pending = yield ["shell", change.args];
    expect(change.runs()).toBe(0);
    const id = idIn(pending, "approval_id");
    expect(pending).toContain(`approve ${id}`);
    const { code, screen } = await atTerminal(box, ["approve", id], "y\n");
    expect(code, screen).toBe(0);

    expect(yield ["shell", change.args]).toMatch(/changed.+\[exit_code=0\]/s);
    expect(yield ["shell", change.args]).toContain("[approval_id=");
  }

  const steps = conversation();
  const failures = [];
  const { url, stop } = await client.startModel(async (lastResult) => {
    const step = await steps.next(lastResult).catch((error) => void failures.push(error));
    return step?.value ?? "All done.";
  });
  onTestFinished(stop);
  writeFiles(box.home, client.files(url));
  const options = { cwd: box.cwd, env: { ...box.env, ...client.env(url) }, inheritEnv: false };
  await run([clientProgram(client.program), ...client.add, "node", installedCli(), "mcp"], options);
  const answer = await run([clientProgram(client.program), ...client.ask("Look after this machine.")], options);

  if (failures.length > 0) throw failures[0];
  expect(answer).toContain("All done.");
  expect(change.runs()).toBe(1);
});

test.each(CLIENTS)("the manual gives the command that adds opsbelt to $name", ({ program, add }) => {
  const manual = readFileSync(new URL("../../docs/clients.md", import.meta.url), "utf8");
  expect(manual).toContain([program, ...add, 'node "$PWD/dist/cli.js" mcp'].join(" "));
});
