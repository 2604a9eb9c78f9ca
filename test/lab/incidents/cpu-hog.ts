import type { Host } from "../components/host.ts";
import { waitFor } from "../components/process.ts";
import { type Incident, succeeds } from "./incident.ts";
import { removeService, startService } from "./service.ts";

const NAME = "report-worker";
const SCRIPT = "#!/bin/sh\nwhile [ ! -e /var/spool/reports/ready ]; do :; done\n";

/** `report-worker.service` spins on one core until it is stopped or killed, so clear it promptly. */
export async function stageCpuHog(host: Host): Promise<Incident> {
  await host.exec(`mkdir -p /opt && cat >/opt/${NAME} && chmod +x /opt/${NAME}`, SCRIPT);
  await startService(host, NAME, "Report worker", `/opt/${NAME}`);
  await waitFor("the busy process", () => host.exec(`pgrep -x ${NAME}`));
  return {
    symptom: `${host.name} is slow.`,
    cause: NAME,
    resolved: () => succeeds(host.exec(`! pgrep -x ${NAME}`)),
    async clear() {
      await removeService(host, NAME);
      await host.exec(`rm -f /opt/${NAME}; systemctl reset-failed`);
    },
  };
}
