import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Client } from "@modelcontextprotocol/client";
import { loadSettings } from "../../src/config/settings.ts";
import { newId } from "../../src/core/id.ts";
import { readAudit } from "../../src/runtime/audit/reader.ts";
import { verifyAudit } from "../../src/runtime/audit/verify.ts";
import { AuditWriter } from "../../src/runtime/audit/writer.ts";
import { request } from "../../test/lab/components/process.ts";
import { scratchHome } from "../harness/home.ts";
import { medians, mustContain, peakRssMb, timed } from "../harness/measure.ts";
import type { Row, Suite } from "../harness/rows.ts";
import { connectOverHttp, type Served, serve, TOKENS } from "../harness/serve.ts";

const CLIENTS = 50;
const CALLS = 20_000;
const AUDITED_CALLS = 100_000;

const suite: Suite = async (report) => {
  for (const measure of [manyClients, largeAudit]) {
    const served = await serve(scratchHome({ "note.txt": "all is well\n" }));
    for (const row of await measure(served)) report(row);
    await served.stop();
  }
};

async function manyClients({ home, url, pid }: Served): Promise<Row[]> {
  const clients = await Promise.all(
    Array.from({ length: CLIENTS }, (_, index) => connectOverHttp(url, index % 2 === 0)),
  );
  const rss: number[] = [];
  let [made, errors] = [0, 0];
  async function work(client: Client): Promise<void> {
    while (made < CALLS) {
      if (++made % 100 === 0) rss.push(rssMb(pid));
      const [name, args] =
        made % 10 === 0 ? ["shell", { command: "cat note.txt" }] : ["read_file", { path: "note.txt" }];
      const answer = await client.callTool({ name, arguments: args }).catch(() => undefined);
      if (!JSON.stringify(answer ?? "").includes("all is well")) errors++;
    }
  }
  const ms = await timed(() => Promise.all(clients.map(work)));
  await Promise.all(clients.map((client) => client.close()));

  const stateDir = join(home.dir, ".local/state/opsbelt");
  const { problems } = await verifyAudit(stateDir);
  if (problems.length > 0) throw new Error(problems.join("\n"));
  const lost = CALLS - readAudit(stateDir, { outcome: "finished" }).length;
  const peakOfQuarter = (quarter: number): number =>
    Math.max(...rss.slice(((quarter - 1) * rss.length) / 4, (quarter * rss.length) / 4));
  const note =
    "half are 2025 clients, half 2026; nine calls in ten read a file, one runs a command; clients share the cores";
  return [
    { work: "50 HTTP clients, 20,000 calls", unit: "calls/s", ours: (CALLS / ms) * 1_000, note },
    { work: "  errors", unit: "calls", ours: errors, target: { atMost: 0 } },
    { work: "  lost audit records", unit: "calls", ours: lost, target: { atMost: 0 } },
    { work: "  peak memory", unit: "MB", ours: peakRssMb(pid), target: { atMost: 200 } },
    {
      work: "  growth, second to last quarter",
      unit: "MB",
      ours: peakOfQuarter(4) - peakOfQuarter(2),
      target: { atMost: 10 },
    },
  ];
}

async function largeAudit({ home, url }: Served): Promise<Row[]> {
  const writer = new AuditWriter(await loadSettings({ env: home.env }));
  for (let index = 0; index < AUDITED_CALLS; index++) {
    const action = index === 0 ? "cat /var/log/needle.log" : `journalctl -u app-${index} --since -1h`;
    const call = { call_id: newId("call"), caller: "mcp:bench", tool: "ssh_execute", action, duration_ms: 12 };
    const target = { hosts: [{ name: `web${index % 50}`, user: "ops" }] };
    writer.append({
      ...call,
      target,
      mode: "balanced",
      risk: "safe",
      decision: "allow",
      outcome: "finished",
      status: "ok",
    });
  }
  writer.close();

  const body = JSON.stringify({ token: TOKENS.OPSBELT_CONSOLE_TOKEN });
  const pass = await fetch(`${url}/api/sign-in`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body,
  });
  const { key } = (await pass.json()) as { key: string };
  const headers = { Cookie: pass.headers.getSetCookie()[0]?.split(";")[0] ?? "", Authorization: `Bearer ${key}` };
  const view = (query: string, wanted: string) => async (): Promise<string> =>
    mustContain(await request(`${url}/api/audit?${query}`, { headers }), wanted);
  const times = await medians(
    { newest: view("", "app-99999"), search: view("grep=needle", "needle.log") },
    { rounds: 7, warmUp: 1 },
  );
  return [
    { work: "Audit view at 100,000 records", ours: times.newest, target: { atMost: 50 } },
    { work: "  a search through all of them", ours: times.search, target: { atMost: 500 } },
  ];
}

function rssMb(pid: number): number {
  return Number(/^VmRSS:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024;
}

export default suite;
