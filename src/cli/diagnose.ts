import { rmSync } from "node:fs";
import { join } from "node:path";
import { checkModel } from "../agent/doctor.ts";
import type { Settings } from "../config/settings.ts";
import type { Check } from "../core/check.ts";
import { messageOf } from "../core/errors.ts";
import { newId } from "../core/id.ts";
import { writeRecord } from "../core/state-files.ts";
import { checkPrograms } from "../exec/local/doctor.ts";
import { checkHosts } from "../exec/ssh/doctor.ts";
import { checkRules } from "../runtime/policy/doctor.ts";
import type { Runtime } from "../runtime/types.ts";
import { loadEverything } from "../setup/toolbox.ts";
import { checkServices } from "../tools/services/doctor.ts";

/** Every check of `opsbelt doctor`, redacted. */
export async function diagnose(runtime: Runtime, signal: AbortSignal): Promise<Check[]> {
  const { settings, ssh, output } = runtime;
  const detail = `${settings.configFile ?? "none, so the defaults apply"}; mode ${runtime.mode}`;
  const groups = await Promise.all([
    { subject: "configuration", state: "ok", detail } as const,
    checkRules(
      settings,
      [...(await loadEverything()), ...runtime.tools()].map(({ name }) => name),
    ),
    checkState(settings),
    checkPrograms(settings, signal),
    checkHosts(settings, ssh, signal),
    checkServices(settings, runtime.http, signal),
    settings.mcp_servers.length > 0
      ? import("../tools/external/index.ts").then((external) => external.checkServers(settings))
      : [],
    checkModel(runtime, signal),
  ]);
  return output.redactor.data(groups.flat());
}

function checkState({ stateDir }: Settings): Check {
  const probe = join(stateDir, newId("probe"));
  try {
    writeRecord(probe, 1, {});
    rmSync(probe);
    return { subject: "state", state: "ok", detail: stateDir };
  } catch (error) {
    const fix =
      "Changes do not run without an audit. Free space there, or set XDG_STATE_HOME to a folder that you own.";
    return { subject: "state", state: "failed", detail: messageOf(error), fix };
  }
}
