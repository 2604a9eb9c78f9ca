import type { Settings } from "../../config/settings.ts";
import type { Check } from "../../core/check.ts";
import type { SshExecutor } from "./executor.ts";
import { knownHosts } from "./hosts.ts";

export async function checkHosts(settings: Settings, ssh: SshExecutor, signal: AbortSignal): Promise<Check[]> {
  return Promise.all(
    knownHosts(settings).map(async (host): Promise<Check> => {
      const ending = await ssh.run(host, { script: "true" }, { sink: { write() {} }, signal, change: false });
      return { subject: `host ${host}`, state: ending.kind === "exited" ? "ok" : "failed", detail: ending.kind };
    }),
  );
}
