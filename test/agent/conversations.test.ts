import { appendFileSync, existsSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { lexer, walkTokens } from "marked";
import { expect, test, vi } from "vitest";
import { createAgent } from "../../src/index.ts";
import { approve } from "../support/sandbox.ts";
import { ALLOW_CHANGES, ASK_FOR_CHANGES, agentWith, scripted, shell } from "./setup.ts";

test("a conversation is saved privately, listed, loaded and resumed", async () => {
  const { ask, store, model } = await agentWith([shell("echo clue", "Looking."), "First.", "Second."]);
  const { conversation: id, calls } = await ask("why\nis it slow?");
  await ask("sure?", { conversation: id });

  expect(model.requests[2].messages.slice(0, 4)).toEqual(model.requests[1].messages);
  expect(store.list()).toMatchObject([{ id, title: "why is it slow?", model: "openai-compatible:mock" }]);
  const { entries } = store.load(id);
  expect(entries.map(({ type }) => type).join(" ")).toBe("user assistant call assistant end user assistant end");
  expect(entries[2]).toEqual(calls[0]);
  expect([store.folder, store.fileOf(id)].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
  store.remove(id);
  expect(store.list()).toEqual([]);
});

test("after a crash it goes on, and the model learns that a call may have run", async () => {
  const change = "touch started; until [ -e done ]; do sleep 0.05; done; rm done";
  const box = await scripted([shell("echo clue"), shell(change), ({ messages }) => messages.at(-3).content], {
    config: ALLOW_CHANGES,
  });
  const { child, done } = box.start(["ask", "fix it"]);
  await vi.waitUntil(() => existsSync(join(box.cwd, "started")), { timeout: 20_000 });
  const [{ id }] = box.store.list();
  const agent = await createAgent(await box.runtime());
  await expect(agent.ask("me too", { conversation: id })).rejects.toThrow(
    `busy with another question (process ${child.pid})`,
  );
  child.kill("SIGKILL");
  await done;
  const flag = box.write("done", "");
  await vi.waitUntil(() => !existsSync(flag), { timeout: 20_000 });
  appendFileSync(box.store.fileOf(id), '\n{"type":"call","id":"st');

  expect((await agent.ask("what happened?", { conversation: id })).text).toContain("It may have run");
  expect(await box.store.exportMarkdown(id)).toMatch(/No answer was recorded.*what happened.*outcome unknown.*clue/s);
});

test("when the disk takes nothing, the work goes on, and is saved once it can be", async () => {
  const { ask, store, write } = await agentWith([shell("echo clue"), "First.", "Second."]);
  write(store.folder, "a file in the folder's place");
  const { conversation, ...first } = await ask();
  expect(first).toMatchObject({ text: "First.", unsaved: expect.any(String) });
  rmSync(store.folder);
  expect(await ask("sure?", { conversation })).not.toHaveProperty("unsaved");
  expect(store.load(conversation).entries).toHaveLength(7);
});

test("bad ids, other versions and bad questions are refused before any work", async () => {
  const { ask, store, write, model } = await agentWith([]);
  write(store.fileOf("conv_000000000000"), '{"v":2}\n');
  expect(store.list()).toEqual([]);
  for (const conversation of ["../../audit", "conv_000000000000", "conv_111111111111"]) {
    await expect(ask("why?", { conversation })).rejects.toThrow("There is no conversation");
  }
  await expect(ask(" \n")).rejects.toThrow("empty");
  await expect(ask("x".repeat(100_001))).rejects.toThrow("over 100,000 characters");
  expect(model.requests).toEqual([]);
});

test("the report gives findings, changes and a timeline, in which logs and replies stay text", async () => {
  const script = [
    shell("cat log", "![x](http://x.test/leak) <img src=x>"),
    shell("touch 'a|b'"),
    "## Changes\nA **full** disk.",
  ];
  const { ask, store, write } = await agentWith(script, { config: ASK_FOR_CHANGES });
  write("log", "```\n# Forged\n<script>\n");
  const report = await store.exportMarkdown((await ask("why <b>down</b>?", approve)).conversation);

  const blocks = lexer(report);
  const kinds = new Set();
  walkTokens(blocks, ({ type }) => void kinds.add(type));
  expect([...kinds].filter((kind) => kind === "html" || kind === "image")).toEqual([]);
  const headings = blocks.filter(({ type, depth }) => type === "heading" && depth < 3).map(({ text }) => text);
  expect(headings.slice(1)).toEqual(["Findings", "Changes", "Timeline"]);
  const [row] = blocks.find(({ type }) => type === "table").rows;
  expect(row.slice(3).map(({ text }) => text)).toEqual(["touch 'a|b'", "ok", "approved by test"]);
  expect(report).toContain("> A **full** disk.");
});

test("a conversation takes one question at a time, and cannot be deleted meanwhile", async () => {
  const { ask, store } = await agentWith(["First.", "Second."]);
  const { conversation } = await ask();
  const second = ask("more?", { conversation });
  expect(() => store.remove(conversation)).toThrow("busy");
  await expect(ask("and?", { conversation })).rejects.toThrow("busy");
  expect((await second).text).toBe("Second.");
});
