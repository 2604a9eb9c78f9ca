import { readFileSync } from "node:fs";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { harmlessChange } from "../support/change.ts";
import { call, startMockModel } from "../support/mock-model.ts";
import { sandbox } from "../support/sandbox.ts";
import { eventually } from "../support/wait.ts";
import { inspect, launchBrowser, openPage } from "../web/browser.ts";
import { started } from "../web/serve.ts";
import { startHost } from "./components/host.ts";
import { startPrometheus } from "./components/metrics.ts";
import { freePort } from "./components/process.ts";
import { writeSshConfig } from "./components/ssh-config.ts";
import { startSshd } from "./components/sshd.ts";
import { stagePortInUse } from "./incidents/port-in-use.ts";

let browser: Awaited<ReturnType<typeof launchBrowser>>;
beforeAll(async () => {
  browser = await launchBrowser();
  return () => browser.close();
});

async function openConsole({ script = undefined, config = {} } = {}) {
  const model = script && (await startMockModel(script));
  if (model) onTestFinished(model.stop);
  const box = sandbox({ config: { ...config, ...(model ? { agent: model.config } : {}) } });
  const server = await started(box);
  const page = await openPage(browser, server.links()[0]);
  const go = (view) => page.getByRole("navigation", { name: "Views" }).getByRole("link", { name: view }).click();
  const press = (name) => page.getByRole("button", { name, exact: true }).first().click();
  const see = (text) => page.getByText(text).filter({ visible: true }).first().waitFor();
  async function ask(question) {
    await page.getByRole("textbox", { name: "Question" }).fill(question);
    await page.keyboard.press("Enter");
  }
  return { box, server, model, page, go, press, see, ask };
}

test("follows the nginx incident from the question, through an approval and a reload, to the fix", async () => {
  const host = await startHost();
  onTestFinished(host.stop);
  const incident = await stagePortInUse(host);
  const ssh = (command, text) => call("ssh_execute", { host: "web1", command }, text);
  let unit = "";
  const script = [
    ssh("journalctl -u nginx -n 20 --no-pager"),
    ({ last }) => ssh(`ss -ltnp 'sport = :${last.match(/:(\d+) failed \(98/)[1]}'`),
    ({ last }) => ssh(`systemctl status  ${last.match(/pid=(\d+)/)[1]}`),
    ({ last }) => {
      unit = last.match(/(\S+)\.service/)[1];
      const text = `nginx cannot bind port 80, because \`${unit}.service\` is listening on it. I will stop that and start nginx.`;
      return ssh(`systemctl stop ${unit} && systemctl start nginx && systemctl is-active nginx`, text);
    },
    ssh("curl -s http://127.0.0.1/"),
    ({ last }) =>
      `## Cause\n\`${unit}.service\` held port 80.\n\n## Evidence\n- The journal: **Address already in use**\n- \`ss\` named the process\n\n` +
      `## Fix\nnginx now answers "${last.split("\n")[0]}". To keep it so after a reboot:\n\n\`\`\`sh\nsystemctl disable ${unit}\n\`\`\``,
  ];
  const { page, go, press, see, ask } = await openConsole({ script, config: { ssh: { config_file: host.sshConfig } } });
  await see("What needs looking into?");
  expect(page.url()).not.toContain("token");
  await inspect(page, "welcome");

  await ask("Why won't nginx start on web1?");
  const question = page.getByRole("article", { name: "Approval needed" });
  await question.waitFor();
  await page.getByRole("textbox", { name: "Question" }).fill("half a thought");
  await page.reload();
  await question.waitFor();
  expect(await page.getByRole("textbox", { name: "Question" }).inputValue()).toBe("half a thought");
  await page.getByRole("textbox", { name: "Question" }).fill("");
  expect(await question.innerText()).toContain("root@web1");
  const marked = await question.locator("mark").allInnerTexts();
  expect(marked).toContain(`systemctl stop ${incident.cause}`);
  expect(marked.join()).not.toContain("is-active");
  await page.getByRole("button", { name: "ss -ltnp" }).click();
  await see("httpd");
  await page.getByRole("button", { name: "Approve" }).click({ trial: true });
  await inspect(page, "approval");
  expect(await incident.resolved()).toBe(false);

  await press("Approve");
  await see('nginx now answers "ok"');
  await see("6 rounds");
  expect(await incident.resolved()).toBe(true);
  expect(await page.getByRole("article").count()).toBe(5);

  await inspect(page, "answer");
  const [download] = await Promise.all([page.waitForEvent("download"), press("Download as an incident report")]);
  expect(readFileSync(await download.path(), "utf8")).toContain(incident.cause);

  await go("Audit");
  await see("journalctl");
  await page.getByText("Approved, ran").click();
  await see("in the console");
  await press("Verify");
  await see("The audit is intact");
  await inspect(page, "audit");
  await page.getByRole("searchbox").fill("CURL");
  await eventually(async () => expect(await page.locator("details").count()).toBe(1));

  await go("History");
  await see("openai-compatible:mock");
  await inspect(page, "history");
  await press("Delete");
  await inspect(page, "delete");
  await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await see("No conversations yet");
});

test("with no model, answers the calls of a separate opsbelt mcp process", async () => {
  const { box, page, go, press, see } = await openConsole();
  await see("Nothing is waiting");
  await inspect(page, "approvals-empty");
  await go("Chat");
  await see("Chat needs a model");
  await inspect(page, "no-model");
  await go("Audit");
  await see("No calls yet");
  await inspect(page, "audit-empty");

  const change = harmlessChange(box);
  const mcp = await box.mcp();
  expect((await mcp.call("shell", change.args)).text).toContain("[approval_id=");
  await see("1 call waits for approval");
  await eventually(async () => expect(await page.title()).toContain("(1)"));
  await page.keyboard.press("a");
  await page.getByLabel("Also allow this exact call").check();
  await press("Approve");
  await go("Approvals");
  await see("runs when its caller repeats the call");
  expect(change.runs()).toBe(0);
  expect((await mcp.call("shell", change.args)).text).toContain("changed");
  await see("Revoke");

  const path = box.write(".bashrc", "umask 022\nexport EDITOR=vi\nset -o emacs\n");
  const edit = { path, old: "EDITOR=vi", new: "EDITOR=nano" };
  await mcp.call("edit_file", edit);
  // Refused for naming opsbelt's own folder, which here is the test's.
  expect((await mcp.call("shell", { command: `touch ${box.stateDir}/approvals/x` })).text).toContain("critical");
  const refused = page.getByRole("region", { name: "Refused" });
  await refused.getByText("critical").waitFor();
  expect(await refused.getByRole("button").count()).toBe(0);
  await inspect(page, "approvals");

  await press("Review");
  await see("+export EDITOR=nano");
  await page.getByRole("textbox", { name: "Note" }).fill("Not during the freeze.");
  await inspect(page, "dialog");
  await press("Reject");
  await see("Nothing is waiting");
  expect((await mcp.call("edit_file", edit)).text).toContain("Not during the freeze.");
  expect(readFileSync(path, "utf8")).toContain("EDITOR=vi");

  await press("Revoke");
  await see("No grants.");
  expect((await mcp.call("shell", change.args)).text).toContain("[approval_id=");
  expect(change.runs()).toBe(1);
});

test("the audit follows new calls, and pages back through all of them", async () => {
  const { box, page, go, press, see } = await openConsole();
  await go("Audit");
  await see("No calls yet");
  const runtime = await box.runtime();
  await Promise.all(Array.from({ length: 120 }, (_, index) => runtime.call("shell", { unknown: index })));
  for (const count of [50, 100, 120]) {
    await eventually(async () => expect(await page.locator("details").count()).toBe(count));
    if (count < 120) await press("Show older");
  }
  expect(await page.getByRole("button", { name: "Show older" }).count()).toBe(0);
  await page.getByLabel("Filter by decision").selectOption("Refused");
  await see("No calls match");
});

test("shows markup from a log and from the model as text, and opens cut output in full", async () => {
  const markup = `<img src="http://127.0.0.1:9/x" onerror="window.ran=1"><script>window.ran=1</script>`;
  const command = "rm /var/*/a/*.log __init__.py \\;";
  const answer = [
    markup,
    "![chart](http://127.0.0.1:9/pixel.png) and [click](javascript:window.ran=1) or [docs](https://example.com/a?b=c)",
    "| Line | Text |\n|--:|---|\n| 1 | <b>bold</b> \u202eevil |",
    `${"> ".repeat(15)}deep`,
    command,
    "That is all.",
  ];
  const script = [call("shell", { command: "cat app.log" }), answer.join("\n\n")];
  const { box, page, press, see, ask } = await openConsole({ script });
  const lines = Array.from({ length: 20_000 }, (_, index) => `INFO served request ${index} in ${index % 90} ms`);
  box.write("app.log", `${[`ERROR ${markup}`, ...lines].join("\n")}\n`);
  await ask(`What is in app.log? ${markup}`);
  await see("That is all.");
  await page.getByRole("button", { name: "cat app.log" }).click();
  expect(await page.getByRole("article").innerText()).toContain(markup);
  const reply = await page.locator(".markdown").innerText();
  for (const text of [markup, command, "pixel.png", "docs (https://example.com/a?b=c)", "<b>bold</b> \\u{202e}evil"]) {
    expect(reply).toContain(text);
  }
  expect(await page.locator("main :is(img, script, b, [href^=javascript])").count()).toBe(0);
  await inspect(page, "markup");

  await press("Open full output");
  const dialog = page.getByRole("dialog");
  await dialog.getByText(markup).waitFor();
  await press("End");
  await dialog.getByText("request 19999 in").waitFor();
  await page.getByRole("searchbox").fill("REQUEST 12345 ");
  await dialog.getByText("Matching lines: 1 ").waitFor();
  expect(await dialog.locator("mark").allTextContents()).toEqual(["request 12345 "]);
  await inspect(page, "output");
  // The first one empties the search field.
  await page.keyboard.press("Escape");
  await page.keyboard.press("Escape");
  await dialog.waitFor({ state: "detached" });
  expect(await page.evaluate("window.ran")).toBeUndefined();
});

test("draws metric ranges and fleets, and shows the state of hosts and services", async () => {
  const now = Math.floor(Date.now() / 1000);
  const load = (level, spike) =>
    Array.from({ length: 120 }, (_, step) => [
      now - (120 - step) * 30,
      level + Math.sin(step / 4 + level) / 3 + (step > 80 ? spike : 0),
    ]);
  const [sshd, prometheus] = await Promise.all([
    startSshd(),
    startPrometheus([
      { metric: 'node_load1{instance="web1"}', samples: load(1, 0) },
      { metric: 'node_load1{instance="web2"}', samples: load(2, 5) },
    ]),
  ]);
  onTestFinished(() => Promise.all([sshd.stop(), prometheus.stop()]));
  const config_file = writeSshConfig({
    web1: { port: sshd.port },
    web2: { port: sshd.port },
    db1: { port: await freePort() },
  });
  const calls = [
    { tool: "prometheus_query", args: { query: "node_load1", start: "1h", end: "now" } },
    { tool: "ssh_execute", args: { host: "web1,web2,db1", command: "uname -s" } },
  ];
  const { page, go, see, ask } = await openConsole({
    script: [{ calls }, "The load on **web2** rose twenty minutes ago, and db1 is down."],
    config: { ssh: { config_file }, services: { metrics: { type: "prometheus", url: prometheus.url } } },
  });
  await ask("Is any host overloaded?");
  await see("2 rounds");
  await page.reload();
  await see("2 rounds");
  await inspect(page, "figures");
  expect(await page.getByRole("rowheader").allInnerTexts()).toEqual(["db1", "web1", "web2"]);
  expect(
    await page
      .getByRole("img", { name: /^Chart of instance=web/ })
      .locator("path")
      .count(),
  ).toBe(2);

  await go("Status");
  const hosts = page.getByRole("region", { name: "Hosts" });
  await hosts.getByRole("img", { name: "Failed" }).waitFor();
  await inspect(page, "status");
  await page.getByRole("region", { name: "Services" }).getByRole("img", { name: "OK" }).waitFor();
  await hosts.getByRole("button", { name: "Check-up" }).last().click();
  await page
    .getByRole("dialog")
    .locator("pre")
    .getByText(/memory/i)
    .waitFor({ state: "attached" });
  await inspect(page, "check-up");
});

test("catches up after a lost connection, stops on request, and says when the model or the server fails", async () => {
  let proceed = () => {};
  const offline = new Promise((resolve) => {
    proceed = resolve;
  });
  const script = [
    call("shell", { command: "opsbelt approve apr_000000000000" }),
    () => offline.then(() => "Written while you were away."),
    { text: "This answer never ends", hang: true },
    { status: 401, message: "invalid key" },
  ];
  const { server, model, page, press, see, ask } = await openConsole({ script });
  await ask("Say something.");
  await eventually(() => expect(model.requests).toHaveLength(2));
  await page.context().setOffline(true);
  await see("cannot be reached");
  proceed();
  await page.context().setOffline(false);
  await see("Written while you were away.");
  await see("2 rounds");

  const refused = page.getByRole("article");
  expect(await refused.innerText()).toMatch(/critical.*Refused/s);
  expect(await refused.locator("form").count()).toBe(0);

  await ask("And more.");
  await see("This answer never ends");
  await press("Stop");
  await page.locator(".notice.warn").waitFor();
  await ask("Once more.");
  await see("invalid key");

  const stranger = await openPage(browser, server.links()[0]);
  await stranger.getByText("was already used").waitFor();
  await inspect(stranger, "sign-in");
  server.child.kill("SIGUSR2");
  await eventually(() => expect(server.links()).toHaveLength(2));
  await stranger.goto(server.links()[1]);
  await stranger.getByText("What needs looking into?").waitFor();
  await stranger.goto(`${server.url}/#/chat/conv_000000000000`);
  await stranger.getByText("No such conversation").waitFor();
  await inspect(stranger, "missing");
  await stranger.getByRole("button", { name: "Sign out" }).click();
  await stranger.getByText("Sign in to opsbelt").waitFor();

  server.child.kill("SIGTERM");
  expect((await server.done).code).toBe(0);
  await see("cannot be reached");
  await inspect(page, "failures");
});
