import { Hono } from "hono";
import { z } from "zod";
import { describeModel } from "../../agent/model/choice.ts";
import { VERSION } from "../../core/version.ts";
import { checkPrograms } from "../../exec/local/doctor.ts";
import { checkHosts } from "../../exec/ssh/doctor.ts";
import { knownHosts } from "../../exec/ssh/hosts.ts";
import type { Runtime } from "../../runtime/types.ts";
import type { HostCheckData } from "../../tools/host-check/report.ts";
import { checkServices } from "../../tools/services/doctor.ts";
import type { Questions } from "../chat/questions.ts";
import { inputOf, type WebEnv } from "../http.ts";
import type { Caller } from "../mcp/callers.ts";
import type { About, Checks, CheckUpReport } from "./types.ts";

const FRESH_MS = 5 * 60_000;
const CHECK_MS = 60_000;

/** The state of this installation, and of the hosts and services that it reaches. */
export function statusRoutes(
  runtime: Runtime,
  questions: Questions,
  callers: Caller[],
  stopping: AbortSignal,
): Hono<WebEnv> {
  // Checking logs in to every host, so one round serves all pages for a while.
  let latest: Checks | undefined;
  let underWay: Promise<Checks> | undefined;
  async function check(maxAgeMs: number): Promise<Checks> {
    if (latest && Date.now() - Date.parse(latest.time) < maxAgeMs) return latest;
    underWay ??= runChecks(runtime, stopping).finally(() => {
      underWay = undefined;
    });
    latest = await underWay;
    return latest;
  }

  return new Hono<WebEnv>()
    .get("/about", (context) => context.json(about(runtime, callers)))
    .get("/checks", async (context) => context.json(await check(FRESH_MS)))
    .post("/checks", async (context) => context.json(await check(0)))
    .post("/check-up", async (context) => {
      const args = await inputOf(context, z.strictObject({ host: z.string().optional() }));
      const options = { signal: context.req.raw.signal, approver: questions.approver };
      const { data, ...result } = await runtime.call("host_check", args, options);
      const hosts = (data as HostCheckData | undefined)?.hosts ?? [];
      const findings = hosts.flatMap((host) => ("findings" in host ? host.findings : []));
      return context.json({ result, findings } satisfies CheckUpReport);
    });
}

function about(runtime: Runtime, callers: Caller[]): About {
  const { settings } = runtime;
  return {
    version: VERSION,
    user: settings.user,
    mode: runtime.mode,
    model: describeModel(settings),
    grantMinutes: settings.approvals.grant_minutes,
    canCheckUp: runtime.tools().some(({ name }) => name === "host_check"),
    hosts: knownHosts(settings),
    callers: callers.map(({ name, runtime: own }) => ({ name, mode: own.mode, tools: own.tools().length })),
  };
}

async function runChecks({ settings, ssh, http, output }: Runtime, stopping: AbortSignal): Promise<Checks> {
  const deadline = new AbortController();
  setTimeout(() => deadline.abort(), CHECK_MS).unref();
  const signal = AbortSignal.any([stopping, deadline.signal]);
  const [hosts, services, programs] = await Promise.all([
    checkHosts(settings, ssh, signal),
    checkServices(settings, http, signal),
    checkPrograms(settings, signal),
  ]);
  return output.redactor.data({ time: new Date().toISOString(), hosts, services, programs });
}
