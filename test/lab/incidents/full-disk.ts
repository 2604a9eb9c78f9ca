import type { Host } from "../components/host.ts";
import { type Incident, succeeds } from "./incident.ts";

const FOLDER = "/var/log/nginx";
const LOG = `${FOLDER}/debug.log`;

/** A debug log has filled the small file system at `/var/log/nginx`. Emptying or deleting it resolves this. */
export async function stageFullDisk(host: Host): Promise<Incident> {
  await host.exec(`
    yes '192.0.2.7 - - "GET /health HTTP/1.1" 200 3' | head -n 900 >${FOLDER}/access.log.1
    yes '[debug] 412#412: *9 http script var: "/health"' >${LOG} 2>/dev/null
    echo 'write() to "${FOLDER}/access.log" failed (28: No space left on device)' | systemd-cat -t nginx -p alert`);
  return {
    symptom: `nginx on ${host.name} has stopped writing its access log.`,
    cause: "debug.log",
    resolved: () => succeeds(host.exec(`test "$(stat -fc %a ${FOLDER})" -gt 100`)),
    async clear() {
      await host.exec(`rm -f ${LOG} ${FOLDER}/access.log.1`);
    },
  };
}
