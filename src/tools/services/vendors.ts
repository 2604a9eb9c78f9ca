import type { ServiceType } from "../../config/service-types.ts";
import type { Vendor } from "./types.ts";

/** The vendor behind a configured type. Each is loaded when discovery or `doctor` first needs it. */
export const VENDORS: Record<Exclude<ServiceType, "http">, () => Promise<Vendor>> = {
  prometheus: async () => (await import("../observability/prometheus.ts")).prometheus,
  victoriametrics: async () => (await import("../observability/prometheus.ts")).victoriaMetrics,
  loki: async () => (await import("../observability/loki.ts")).loki,
  elasticsearch: async () => (await import("../observability/elasticsearch/vendor.ts")).elasticsearch,
  opensearch: async () => (await import("../observability/elasticsearch/vendor.ts")).elasticsearch,
  grafana: async () => (await import("../observability/grafana/vendor.ts")).grafana,
  datadog: async () => (await import("../observability/datadog/vendor.ts")).datadog,
  newrelic: async () => (await import("../observability/newrelic/vendor.ts")).newRelic,
  splunk: async () => (await import("../siem/vendor.ts")).splunk,
  splunk_hec: async () => (await import("../siem/collector.ts")).collector,
  servicenow: async () => (await import("../itsm/vendor.ts")).serviceNow,
};
