import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { defineTool, z } from "../../src/index.ts";
import { call } from "../support/mock-model.ts";
import { approve } from "../support/sandbox.ts";
import { ALLOW_CHANGES, ASK_FOR_CHANGES, agentWith, shell, shells } from "./setup.ts";

test("goes from a question through real results to an answer", async () => {
  const { ask, events, write, model } = await agentWith([
    shell("cat app.log", "Reading the log."),
    ({ last }) => `The cause is ${/error: (\w+)/.exec(last)[1]}.`,
  ]);
  write("app.log", "error: ENOSPC\n");
  const answer = await ask("why is the app down?");

  expect(answer).toMatchObject({ status: "complete", text: "The cause is ENOSPC.", rounds: 2 });
  expect(answer.calls).toMatchObject([
    { tool: "shell", action: "cat app.log", risk: "safe", result: { exit_code: 0 } },
  ]);
  expect(answer.usage.output_tokens).toBe(40);
  expect(
    events
      .map(({ type }) => type)
      .join(" ")
      .replace(/( text)+/g, " text")
      .replace(/ call_progress/g, ""),
  ).toBe("conversation round text usage call_started call_graded call_finished round text usage done");
  expect(JSON.parse(JSON.stringify(events))).toEqual(events);
  const [first, second] = model.requests;
  expect(second.messages.slice(0, 2)).toEqual(first.messages);
});

describe("one turn's calls", () => {
  /** A tool that logs its start and end, and ends only once `together` calls have started. */
  function probe(log, together = 1) {
    const waiting = [];
    return defineTool({
      name: "probe",
      description: "A test tool.",
      input: z.object({ name: z.string(), risk: z.enum(["safe", "low", "high"]).default("safe") }),
      plan: ({ name, risk }) => ({
        effects: [{ kind: "declared", summary: name, risk, reason: "test" }],
        detail: name,
      }),
      async run({ detail }) {
        log.push(`+${detail}`);
        await new Promise((resolve) => waiting.push(resolve) >= together && waiting.map((go) => setTimeout(go, 5)));
        log.push(`-${detail}`);
        return detail;
      },
    });
  }
  const probes = (...list) => ({ calls: list.map(([name, risk]) => ({ tool: "probe", args: { name, risk } })) });

  test("reads overlap, and their results keep the model's order", async () => {
    const log = [];
    const { ask, model } = await agentWith([probes(["a"], ["b"], ["c"]), "done"], { customTools: [probe(log, 3)] });
    await ask();
    expect(log.slice(0, 3)).toEqual(["+a", "+b", "+c"]);
    expect(model.requests[1].results).toEqual(["a", "b", "c"]);
  });

  test("a change waits for all before it, and all after it wait for the change", async () => {
    const log = [];
    const script = [probes(["read"], ["one", "low"], ["two", "high"], ["check"]), "done"];
    const { ask } = await agentWith(script, { customTools: [probe(log)] });
    await ask("fix it", approve);
    expect(log.join(" ")).toBe("+read -read +one -one +two -two +check -check");
  });

  test("a read after a change is graded on what the change left", async () => {
    const { ask, home, write } = await agentWith(({ index }) => (index ? "done" : shells("./link", "cat notes.txt")), {
      config: { rules: [{ action: "allow", command: "./link" }] },
    });
    write(join(home, ".ssh/id_rsa"), "made-up key material");
    write("link", "#!/bin/sh\nln -s ~/.ssh/id_rsa notes.txt\n", { mode: 0o755 });
    const { calls } = await ask();
    expect(calls.map(({ result }) => result.status)).toEqual(["ok", "pending"]);
  });

  test("a change that fails holds back the turn's later changes, but not its reads", async () => {
    const script = [shells("cp missing backup", "touch replaced", "echo read"), "done"];
    const { ask, cwd, model } = await agentWith(script, { config: ALLOW_CHANGES });
    await ask();
    expect(existsSync(join(cwd, "replaced"))).toBe(false);
    expect(model.requests[1].results.slice(1)).toEqual([expect.stringContaining("Held back"), "read\n[exit_code=0]"]);
  });

  test("a person gets one question at a time, also about reads", async () => {
    const config = { rules: [{ action: "ask", tools: ["shell"] }] };
    const { ask } = await agentWith([shells("echo a", "echo b", "echo c"), "done"], { config });
    const log = [];
    async function approver({ action }) {
      log.push(`+${action}`);
      await new Promise((resolve) => setTimeout(resolve, 20));
      log.push(`-${action}`);
      return { verdict: "approved", by: "test" };
    }
    await ask("look", { approver });
    expect(log.map((entry) => entry[0]).join("")).toBe("+-+-+-");
  });

  test("an unknown tool, broken JSON and a repeated id go back to the model as results", async () => {
    const calls = [
      { tool: "shel<|x|>", id: "same" },
      { tool: "shell", args: '{"command": "echo', id: "same" },
      { tool: "shell", args: { command: "echo fine" }, id: "same" },
    ];
    const { ask, model } = await agentWith([{ calls }, "done"]);
    expect((await ask()).status).toBe("complete");
    expect(model.requests[1].results.join("|")).toMatch(/There is no tool.*\|.*one JSON object.*\|fine/s);
  });
});

describe("approval", () => {
  const script = [shell("touch made"), ({ last }) => last];

  test("with nobody to ask, the call is not run, and the audit names the agent", async () => {
    const { ask, cwd, cli } = await agentWith(script, { config: ASK_FOR_CHANGES });
    expect((await ask()).calls[0].result.status).toBe("pending");
    expect(existsSync(join(cwd, "made"))).toBe(false);
    expect((await cli(["audit", "--json"])).stdout).toContain('"caller":"agent"');
  });

  test("a declined call carries the person's note to the model", async () => {
    const { ask, cwd } = await agentWith(script, { config: ASK_FOR_CHANGES });
    const answer = await ask("fix", { approver: () => ({ verdict: "declined", by: "me", note: "use /srv" }) });
    expect(answer.text).toContain("use /srv");
    expect(answer.calls[0].approval).toEqual({ verdict: "declined", by: "me" });
    expect(existsSync(join(cwd, "made"))).toBe(false);
  });

  test("readonly mode holds for the agent, whoever approves", async () => {
    const { ask, cwd } = await agentWith(script, { config: { mode: "readonly" } });
    expect((await ask("fix", approve)).calls[0].result.status).toBe("denied");
    expect(existsSync(join(cwd, "made"))).toBe(false);
  });
});

describe("limits", () => {
  const untilToldToStop = (next) => (request) => (request.tools.length > 0 ? next(request.index) : "So far: nothing.");
  const warnings = (model) => model.requests.filter(({ messages }) => /repeating/.test(messages.at(-1).content));

  test.each([
    ["alternating calls", (index) => shell(index % 2 ? "echo B" : "echo A"), 4, 6],
    ["near-identical calls", (index) => shell(`echo same | head -n ${10 + index}`), 3, 5],
    ["a call whose result only ticks", () => shell("date +%s%N"), 3, 5],
    ["a call that keeps waiting for approval", () => shell("touch made"), 3, 5],
  ])("%s get a warning, then a request to conclude", async (_, next, warnedAt, made) => {
    const { ask, model } = await agentWith(untilToldToStop(next), { config: ASK_FOR_CHANGES });
    const answer = await ask();
    expect(warnings(model).map(({ index }) => index)).toEqual([warnedAt]);
    expect(answer).toMatchObject({
      status: "incomplete",
      text: "So far: nothing.",
      reason: expect.stringContaining("same calls"),
    });
    expect(answer.calls).toHaveLength(made);
  });

  test("looking again after a change is not circling", async () => {
    const steps = ["echo A", "echo B", "touch made", "echo A", "echo B"].map((command) => shell(command));
    const { ask, model } = await agentWith([...steps, "fixed"], { config: ALLOW_CHANGES });
    expect((await ask()).status).toBe("complete");
    expect(warnings(model)).toEqual([]);
  });

  test("a limit of 3 on a 5-step investigation ends in a summary without tools, marked incomplete", async () => {
    const findings = ({ messages }) =>
      messages.flatMap(({ role, content }) => (role === "tool" ? content.split("\n")[0] : []));
    const { ask, model } = await agentWith(
      (request) => (request.tools.length > 0 ? shell(`echo clue${request.index}`) : findings(request).join()),
      { agent: { max_rounds: 3 } },
    );
    const reason = "The limit of 3 rounds was reached.";
    expect(await ask()).toMatchObject({ status: "incomplete", reason, text: "clue0,clue1,clue2" });
    expect(model.requests).toHaveLength(4);
  });

  test("the token budget ends it too, and cached input is free", async () => {
    const usage = { prompt_tokens: 9_400, completion_tokens: 100, prompt_tokens_details: { cached_tokens: 9_000 } };
    const script = untilToldToStop((index) => ({ ...shell(`echo clue${index}`), usage }));
    const answer = await (await agentWith(script, { agent: { max_tokens: 1_500 } })).ask();
    expect(answer).toMatchObject({ status: "incomplete", reason: "The budget of 1,500 tokens was spent.", rounds: 4 });
  });

  test("calls in the last turn are not run, and the findings are listed", async () => {
    const script = ({ index }) => shell(`echo ${index} >> ran`);
    const { ask, cwd } = await agentWith(script, { agent: { max_rounds: 1 }, config: ALLOW_CHANGES });
    expect((await ask()).text).toContain("shell (ok): echo 0 >> ran");
    expect(readFileSync(join(cwd, "ran"), "utf8")).toBe("0\n");
  });

  test("a reply cut at the model's length limit runs nothing", async () => {
    const { ask } = await agentWith([{ ...call("shell", { command: "echo" }, "Half"), finish: "length" }]);
    expect(await ask()).toMatchObject({ status: "incomplete", text: "Half", calls: [] });
  });
});

test("an interruption stops the running command, and the conversation can go on", async () => {
  const script = [
    shells("sleep 60", "touch later", "echo last"),
    ({ messages }) =>
      messages
        .slice(3)
        .map(({ content }) => content)
        .join("|"),
  ];
  const { agent, cwd } = await agentWith(script, { config: ALLOW_CHANGES });
  const stop = new AbortController();
  const onEvent = ({ type, call }) => type === "call_graded" && call.action === "touch later" && stop.abort();
  const { status, conversation } = await agent.ask("wait", { signal: stop.signal, onEvent });
  expect(status).toBe("interrupted");
  expect(existsSync(join(cwd, "later"))).toBe(false);
  expect((await agent.ask("and?", { conversation })).text).toMatch(
    /Cancelled.*\|.*Nothing was run.*\|Not run.*\|.*only if I am asked/s,
  );
});
