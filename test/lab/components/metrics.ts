import { type Component, freePort, request, run, scratch, startDaemon, waitFor, writeFiles } from "./process.ts";

export interface Series {
  /** The name with its labels: `http_requests_total{job="api"}`. */
  metric: string;
  /** Epoch seconds and a value, oldest first. */
  samples: [number, number][];
}

export interface MetricsServer extends Component {
  url: string;
}

/** Prometheus with `series` already stored. `args` and `files` add flags, and files in its working folder. */
export async function startPrometheus(
  series: Series[] = [],
  { args = [], files = {} }: { args?: string[]; files?: Record<string, string> } = {},
): Promise<MetricsServer> {
  const cwd = scratch("prometheus");
  const address = `127.0.0.1:${await freePort()}`;
  writeFiles(cwd, { "prometheus.yml": "{}\n", "series.txt": `${lines(series, 1)}# EOF\n`, ...files });
  if (series.length > 0) {
    const backfill = ["promtool", "tsdb", "create-blocks-from", "--max-block-duration=200h", "openmetrics"];
    await run([...backfill, "series.txt", "data"], { cwd });
  }
  const flags = ["--config.file=prometheus.yml", "--storage.tsdb.path=data", "--storage.tsdb.retention.time=100y"];
  const daemon = startDaemon(["prometheus", ...flags, `--web.listen-address=${address}`, ...args], { cwd });
  const url = `http://${address}`;
  await daemon.ready(() => request(`${url}/-/ready`));
  return { url, stop: daemon.stop };
}

/** VictoriaMetrics with `series` already stored and visible. */
export async function startVictoriaMetrics(series: Series[] = []): Promise<MetricsServer> {
  const address = `127.0.0.1:${await freePort()}`;
  const url = `http://${address}`;
  const daemon = startDaemon([
    ...["victoria-metrics", `-storageDataPath=${scratch("victoria")}`, `-httpListenAddr=${address}`],
    ...["-retentionPeriod=100y", "-search.disableCache", "-search.latencyOffset=0s", "-memory.allowedBytes=128MB"],
  ]);
  await daemon.ready(() => request(`${url}/health`));
  await request(`${url}/api/v1/import/prometheus`, { method: "POST", body: lines(series, 1000) });
  const wanted = series.reduce((sum, { samples }) => sum + samples.length, 0);
  await waitFor("the imported samples", async () => {
    await request(`${url}/internal/force_flush`);
    const stored = await request(`${url}/api/v1/export/csv?format=__value__&match[]={__name__!=""}&start=0`);
    return stored.split("\n").length > wanted;
  });
  return { url, stop: daemon.stop };
}

function lines(series: Series[], ticksPerSecond: number): string {
  return series
    .flatMap(({ metric, samples }) => samples.map(([time, value]) => `${metric} ${value} ${time * ticksPerSecond}\n`))
    .join("");
}
