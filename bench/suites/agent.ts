import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Worker } from "node:worker_threads";
import { median, mustContain } from "../harness/measure.ts";
import { DIST, opsbelt } from "../harness/ours.ts";
import type { Suite } from "../harness/rows.ts";

const CHUNKS = join(DIST, "chunks");
const ROUNDS = 210;
const WINDOW = 10;
/** Strings that only the model SDKs hold. */
const MODEL_CODE = /ai-sdk\/provider-utils|AI_APICallError/;

/** A model that answers at once, without reading the request, so that all the time is ours or the wire's. */
const INSTANT_MODEL = `
  const { parentPort } = require("node:worker_threads");
  let round = 0;
  const server = require("node:http").createServer((request, response) => request.resume().on("end", () => {
    const page = round++ % ${ROUNDS + 1};
    const call = { index: 0, id: "c" + page, function: { name: "page", arguments: JSON.stringify({ page }) } };
    const delta = page < ${ROUNDS} ? { content: "Next.", tool_calls: [call] } : { content: "All read." };
    const chunk = { choices: [{ delta, finish_reason: page < ${ROUNDS} ? "tool_calls" : "stop" }] };
    response.writeHead(200, { "content-type": "text/event-stream" }).end("data: " + JSON.stringify(chunk) + "\\n\\n");
  }));
  server.listen(0, "127.0.0.1", () => parentPort.postMessage(server.address().port));`;

const suite: Suite = async (report) => {
  const model = new Worker(INSTANT_MODEL, { eval: true, execArgv: [] });
  const [port] = await once(model, "message");
  const agent = {
    model: "openai-compatible:instant",
    base_url: `http://127.0.0.1:${port}/v1`,
    max_rounds: 1_000,
    max_tokens: 1e9,
  };
  const { home } = opsbelt({ config: { agent } });

  const runs: number[][] = [];
  for (let run = 0; run < 4; run++) runs.push(await timeRounds(home));
  const around = (start: number): number =>
    median(runs.slice(1).flatMap((times) => times.slice(start, start + WINDOW)));
  const note =
    "A whole round with a model and a tool that take no time: request, call path, audit and saving. Results are 4 KB.";
  report({ work: "Agent round, 1 to 10", ours: around(0), target: { atMost: 10 }, note });
  report({ work: "Agent round, 196 to 205", ours: around(195), target: { atMost: 10 } });

  const commands = [
    ["tools"],
    ["risk", "ls"],
    ["call", "shell", "command=true"],
    ["mcp"],
    ["conversations"],
    ["audit"],
  ];
  let loaded = 0;
  for (const args of commands) loaded += await modelChunksLoaded(args, agent);
  if ((await modelChunksLoaded(["ask", "--tools", "shell", "why?"], { ...agent, max_rounds: 1 })) === 0) {
    throw new Error("Model code was not seen even in ask, so the check is blind.");
  }
  const work = "Model code loaded by commands without a model";
  report({ work, unit: "files", ours: loaded, target: { atMost: 0 }, note: commands.map(([name]) => name).join(", ") });
  await model.terminate();
};

/** How long each round of one long question takes. */
async function timeRounds(home: { env: NodeJS.ProcessEnv; dir: string }): Promise<number[]> {
  const library: typeof import("../../src/index.ts") = await import(pathToFileURL(join(DIST, "index.js")).href);
  const { createAgent, createRuntime, defineTool, z } = library;
  const page = defineTool({
    name: "page",
    description: "Gives a page of a log.",
    input: z.object({ page: z.number() }),
    plan: (args) => ({ effects: [], detail: args.page }),
    run: ({ detail }) => `GET /page/${detail} 200 in 12 ms from 192.0.2.7\n`.repeat(100),
  });
  const runtime = await createRuntime({ env: home.env, cwd: home.dir, customTools: [page] });
  const starts: number[] = [];
  const answer = await (await createAgent(runtime)).ask("Read every page.", {
    onEvent: ({ type }) => type === "round" && starts.push(performance.now()),
  });
  await runtime.close();
  mustContain(`${answer.status} ${answer.rounds} ${answer.reason}`, `complete ${ROUNDS + 1}`);
  return starts.slice(1).map((start, round) => start - Number(starts[round]));
}

/** V8's coverage lists every file that a process ran. */
async function modelChunksLoaded(args: string[], agent: object): Promise<number> {
  const ours = opsbelt({ config: { agent }, env: { NODE_V8_COVERAGE: "coverage" } });
  await ours.cli(args, "");
  const folder = join(ours.home.dir, "coverage");
  const ran = readdirSync(folder)
    .map((name) => readFileSync(join(folder, name), "utf8"))
    .join();
  const chunks = readdirSync(CHUNKS).filter((name) => ran.includes(`/${name}"`));
  return chunks.filter((name) => MODEL_CODE.test(readFileSync(join(CHUNKS, name), "utf8"))).length;
}

export default suite;
