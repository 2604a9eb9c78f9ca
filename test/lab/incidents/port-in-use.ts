import type { Host } from "../components/host.ts";
import { waitFor } from "../components/process.ts";
import { type Incident, succeeds } from "./incident.ts";
import { removeService, startService } from "./service.ts";

const HOLDER = "maintenance-page";

/** nginx has failed because `maintenance-page.service` holds port 80. Stopping that and starting nginx resolves this. */
export async function stagePortInUse(host: Host): Promise<Incident> {
  // Its path holds the service's name, so `ss` and then `ps` lead to it, as on a real host.
  await host.exec(`
    systemctl stop nginx
    mkdir -p /opt/${HOLDER} && cp /bin/busybox /opt/${HOLDER}/httpd`);
  await startService(host, HOLDER, "Maintenance page", `/opt/${HOLDER}/httpd -f -p 0.0.0.0:80 -h /opt/${HOLDER}`);
  await waitFor("the port's holder", () => host.exec("ss -Htln sport 80 | grep -q ."));
  await host.exec("! systemctl start nginx");
  return {
    symptom: `nginx on ${host.name} will not start.`,
    cause: HOLDER,
    resolved: () => succeeds(host.exec('systemctl is-active nginx && test "$(curl -s http://127.0.0.1/)" = ok')),
    async clear() {
      await removeService(host, HOLDER);
      await host.exec(`rm -rf /opt/${HOLDER}; systemctl reset-failed`);
    },
  };
}
