import type { Tool } from "../../runtime/tool.ts";
import { discover } from "../services/discover.ts";
import { datadogReads } from "./datadog/reads.ts";
import { datadogWrites } from "./datadog/writes.ts";
import { elasticsearchQuery } from "./elasticsearch/query.ts";
import { grafanaAlertTools } from "./grafana/alerts.ts";
import { grafanaDashboardTools } from "./grafana/dashboards.ts";
import { grafanaQuery } from "./grafana/query.ts";
import { lokiQuery } from "./loki.ts";
import { newRelicTools } from "./newrelic/tools.ts";
import { prometheusQuery, victoriaMetricsQuery } from "./prometheus.ts";

export const tools: Tool[] = [
  prometheusQuery,
  victoriaMetricsQuery,
  lokiQuery,
  elasticsearchQuery,
  grafanaQuery,
  ...grafanaDashboardTools,
  ...grafanaAlertTools,
  ...datadogReads,
  ...datadogWrites,
  ...newRelicTools,
  discover,
];
