import { join } from "node:path";
import { condaPath } from "./install.ts";
import { type Component, freePort, request, run, scratch, startDaemon } from "./process.ts";

export interface OpenSearch extends Component {
  url: string;
}

const PREPARE = `
  mkdir -p data logs tmp "$0/plugins" && cp -r "$0/config" .
  sed -i "s#logs/#$PWD/logs/#; s#HeapDumpPath=data#HeapDumpPath=$PWD/data#" config/jvm.options
  chown -R nobody .`;

/** One OpenSearch node, without TLS or logins, holding `documents` by index. */
export async function startOpenSearch(documents: Record<string, object[]> = {}): Promise<OpenSearch> {
  const folder = scratch("opensearch");
  const home = condaPath("opensearch", "libexec/opensearch");
  await run(["sh", "-ec", PREPARE, home], { cwd: folder });
  const settings = {
    "discovery.type": "single-node",
    "network.host": "127.0.0.1",
    "http.port": await freePort(),
    "transport.port": await freePort(),
    "path.data": join(folder, "data"),
    "path.logs": join(folder, "logs"),
    "cluster.routing.allocation.disk.threshold_enabled": false,
  };
  const env = {
    OPENSEARCH_JAVA_HOME: condaPath("opensearch", "lib/jvm"),
    OPENSEARCH_PATH_CONF: join(folder, "config"),
    OPENSEARCH_TMPDIR: join(folder, "tmp"),
    OPENSEARCH_JAVA_OPTS: "-Xms256m -Xmx256m -XX:TieredStopAtLevel=1",
  };
  // OpenSearch refuses to run as root.
  const asNobody = ["setpriv", "--reuid", "nobody", "--regid", "nogroup", "--clear-groups"];
  const flags = Object.entries(settings).map(([name, value]) => `-E${name}=${value}`);
  const daemon = startDaemon([...asNobody, join(home, "bin/opensearch"), ...flags], { env, cwd: folder });
  const url = `http://127.0.0.1:${settings["http.port"]}`;
  await daemon.ready(() => request(`${url}/_cluster/health?wait_for_status=yellow`));

  for (const [index, rows] of Object.entries(documents)) {
    const body = rows.map((row) => `{"index":{}}\n${JSON.stringify(row)}\n`).join("");
    const headers = { "content-type": "application/x-ndjson" };
    const answer = await request(`${url}/${index}/_bulk?refresh=true`, { method: "POST", headers, body });
    if (JSON.parse(answer).errors)
      throw new Error(`OpenSearch refused documents of ${index}: ${answer.slice(0, 1000)}`);
  }
  return { url, stop: daemon.stop };
}
