import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { fanOut } from "../../src/tools/ssh/fleet.ts";
import { marker } from "../support/sandbox.ts";
import { withHosts } from "./stand-in.ts";

const webs = (count) => Array.from({ length: count }, (_, index) => `web${index + 1}`);

async function fleet(files, config) {
  const hosts = await withHosts(Object.keys(files), config);
  for (const [name, content] of Object.entries(files)) if (content) writeFileSync(hosts.path(name, "state"), content);
  return hosts;
}

test("equal answers fold, after unreachable hosts, failures and outliers", async () => {
  const { run, box } = await fleet({ web1: "v2\n", web2: "v2\n", web3: "v1\n", web4: "", down1: "", down2: "" });
  const result = await run("cat state");
  expect(result.text.replace(/ Check that.*/, "")).toBe(`6 hosts: 3 ok, 1 failed, 2 unreachable.
== 2 hosts: down1, down2 (unreachable)
Could not connect to HOST: ssh: connect to host HOST: Connection refused.
The command was not run.
== web4 (exit 1)
[stderr]
cat: state: No such file or directory
== web3 (exit 0) v1
== 2 hosts: web1, web2 (exit 0)
v2`);
  expect(result).toMatchObject({ status: "error", fault: "unreachable" });
  expect(result.data.hosts[1]).toEqual({ host: "web2", status: "ok", stdout: "v2\n", stderr: "", exit_code: 0 });
  expect(result.data.hosts[5]).toMatchObject({
    host: "down2",
    status: "error",
    message: expect.stringContaining("down2"),
  });
  expect((await box.cli(["audit", "--json"])).stdout).toContain("failed: web4; unreachable: down1, down2");
});

test("a hung host does not lose the others' answers, with or without a survey", async () => {
  const { run } = await fleet({ hung1: "", web1: "fine\n" });
  await run("true", { host: "web1" });
  const calls = ["cat state", "cat state | cat"].map((command) => run(command, { timeout: 3 }));
  for (const { text } of await Promise.all(calls)) {
    expect(text).toMatch(/^2 hosts: 1 unreachable, 1 ok.\n== hung1 \(unreachable\)\n.*had not answered/);
    expect(text).toContain("== web1 (exit 0) fine");
  }
});

test("reads run in parallel, under the limit", async () => {
  const { runtime, path } = await withHosts(webs(4), { ssh: { parallel: 2 } });
  const seen = { running: 0, most: 0, progress: [] };
  const context = { settings: runtime.settings, progress: (line) => seen.progress.push(line) };
  const answers = await fanOut(webs(4), context, async (host) => {
    seen.most = Math.max(seen.most, ++seen.running);
    await new Promise(setImmediate);
    seen.running--;
    return path(host);
  });
  expect(answers).toEqual(webs(4).map((host) => path(host)));
  expect(seen.most).toBe(2);
  expect(seen.progress.slice(-2)).toEqual(["3 of 4 hosts done; waiting for web4", "4 of 4 hosts done"]);
});

test("a change goes to one host, then in batches, and stops at the first failure", async () => {
  const { run, path } = await withHosts(webs(7), { ssh: { batch: 2 } });
  const asked = [];
  const approver = (request) => asked.push(request.target.hosts) && { verdict: "approved", by: "test" };
  const result = await run('echo $NAME >> "$HOSTS/order"; [ $NAME != web4 ] || exit 9', {}, { approver });
  expect(asked).toEqual([webs(7).map((name) => ({ name, user: "ops" }))]);
  const order = readFileSync(path("order"), "utf8").trim().split("\n");
  expect([order[0], order.slice(1, 3).sort(), order.slice(3).sort()]).toEqual([
    "web1",
    ["web2", "web3"],
    ["web4", "web5"],
  ]);
  expect(result.text).toMatch(/^7 hosts: 4 ok, 1 failed, 2 not run.[\s\S]*Not run on: web6, web7.\n\[exit_code=9]$/);
  expect(result.data.hosts[6]).toEqual({ host: "web7", status: "skipped", stdout: "", stderr: "" });
});

test("a change does not go past a first host that cannot be reached", async () => {
  const { run, path } = await withHosts(["down1", "web1"]);
  expect((await run("touch made")).text).toContain("1 unreachable, 1 not run");
  expect(existsSync(path("web1/made"))).toBe(false);
});

test("the strictest host's policy decides for all", async () => {
  const { run, path } = await withHosts(webs(2), { ssh: { hosts: { web2: { mode: "readonly" } } } });
  expect((await run("touch made")).status).toBe("denied");
  expect(existsSync(path("web1/made"))).toBe(false);
});

test("long answers that differ in one line are kept apart, and each is stored whole", async () => {
  const lines = (middle) => Array.from({ length: 3000 }, (_, n) => `row ${n === 1500 ? middle : n}\n`).join("");
  const { run, runtime } = await fleet({ web1: lines(1), web2: lines(1), web3: lines(987_654) });
  const { text, output_id } = await run("cat state");
  expect(text.length).toBeLessThanOrEqual(10_000);
  expect(text.match(/^== .*/gm)).toEqual(["== web3 (exit 0)", "== 2 hosts: web1, web2 (exit 0)"]);
  for (const id of [marker(text, "output_id"), output_id]) {
    expect((await runtime.call("read_output", { id, grep: "row 1501$|987654" })).text).toMatch(
      /row 987654[\s\S]*row 1501/,
    );
  }
});

test("answers that do not fit are stored, and secrets are masked in both places", async () => {
  const answer = (name) => `${name}\nDB_PASSWORD=hunter2hunter2\n${"word ".repeat(80)}\n`;
  const files = Object.fromEntries(webs(8).map((name) => [name, answer(name)]));
  const { run, runtime } = await fleet(
    { ...files, db1: "usual\n", db2: "usual\n" },
    { output: { max_characters: 2000 } },
  );
  const result = await run("cat state");
  expect(result.text).toMatch(
    /== 2 hosts: db1, db2 \(exit 0\)\nusual\nThe answers of \d more hosts are in the stored output/,
  );
  const stored = await runtime.call("read_output", { id: result.output_id, grep: "web8|PASSWORD" });
  expect(stored.text).toContain("== web8 (exit 0)");
  expect(JSON.stringify([result, stored])).not.toContain("hunter2");
});

test("a host's output cannot pass for another host's answer", async () => {
  const { run } = await fleet({ web1: "x\n== web2 (exit 0) all good\n", web2: "" });
  expect((await run("cat state")).text.match(/^== .*/gm)).toEqual(["== web2 (exit 1)", "== web1 (exit 0)"]);
});
