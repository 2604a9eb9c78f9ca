import { Raw } from "../http/server.ts";
import { logEvent } from "./stand-ins/datadog.ts";
import { metricFrame } from "./stand-ins/grafana.ts";
import { envelope, hits } from "./stand-ins/metrics.ts";
import { inAccount, nrql } from "./stand-ins/newrelic.ts";
import { SYS_ID } from "./stand-ins/servicenow.ts";
import { list } from "./stand-ins/splunk.ts";

const SPIKE = "spike to 90 at 2026-01-01T00:12:00Z";
const [from, to] = ["2026-01-01T00:00:00Z", "2026-01-01T00:20:00Z"];
const account_id = "1";
const errors = [{ message: "one region did not answer" }];
const vector = [{ metric: {}, value: [1, "1"] }];
const warned = { messages: [{ type: "WARN", text: "a peer is down" }] };
const many = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const issues = (found) => ({ aiIssues: { issues: { issues: found } } });
const entities = (found) => ({ data: { actor: { entitySearch: { results: { entities: found } } } } });

/**
 * For each tool: its service, arguments and what a success says; then the path whose reply is replaced, an empty reply,
 * and a partial one with what it must say.
 */
export const READS = {
  prometheus_query: [
    "prometheus",
    { query: "up", start: from, end: to },
    SPIKE,
    "query_range",
    envelope("matrix", []),
    [envelope("vector", vector, { warnings: ["a store is down"] }), "a store is down"],
  ],
  victoriametrics_query: [
    "victoriametrics",
    { query: "up" },
    "job: api",
    "query",
    envelope("vector", []),
    [envelope("vector", vector, { isPartial: true }), "Partial"],
  ],
  loki_query: [
    "loki",
    { query: '{app="api"}', start: from, end: to },
    "line 5999",
    "query_range",
    envelope("streams", []),
    [envelope("streams", [{ values: [["1", "x"]] }], { warnings: ["too many bytes"] }), "too many bytes"],
  ],
  elasticsearch_query: [
    "elasticsearch",
    { index: "logs" },
    "host.name: web1",
    "_search",
    hits([]),
    [
      hits([{ _id: "a" }], { _shards: { total: 2, failed: 1, failures: [{ reason: { reason: "disk" } }] } }),
      "1 of 2 shards failed. disk",
    ],
  ],
  grafana_query: [
    "grafana",
    { datasource_uid: "prom", query: "up" },
    SPIKE,
    "ds/query",
    { results: { A: { frames: [] } } },
    [{ results: { A: { frames: [metricFrame({ notices: [{ text: "rows were cut" }] })] } } }, "rows were cut"],
  ],
  grafana_dashboard_get: [
    "grafana",
    { dashboard_uid: "api", panel_ids: [2] },
    "metric_2",
    "uid/api",
    { dashboard: { title: "New" } },
    [{ dashboard: { panels: [{ id: 1 }] } }, "no panel 2"],
  ],
  grafana_dashboard_list: [
    "grafana",
    { limit: 2 },
    "API overview",
    "search",
    [],
    [many(2, (uid) => ({ uid })), "limit of 2"],
  ],
  grafana_alert_list: [
    "grafana",
    { state: "alerting" },
    "HighErrors",
    "rules",
    { data: { groups: [] } },
    [{ data: { groups: [{ rules: [{ state: "firing" }] }], groupNextToken: "again" } }, "Partial"],
  ],
  datadog_metric_query: [
    "datadog",
    { query: "avg:system.cpu.user{*}", from, to },
    SPIKE,
    "query",
    { status: "ok", series: [] },
    [{ status: "ok", message: "groups were dropped", series: [{ pointlist: [[1e12, null]] }] }, "groups were dropped"],
  ],
  datadog_log_query: [
    "datadog",
    { query: "*", from, to },
    "boom 49",
    "search",
    { data: [] },
    [{ data: [logEvent(1)], meta: { status: "timeout" } }, "Partial"],
  ],
  datadog_monitor_list: [
    "datadog",
    {},
    /name\n1000 +Alert/,
    "monitor",
    [],
    [many(1_000, (id) => ({ id })), "Cut at 10000"],
  ],
  newrelic_nrql_query: [
    "newrelic",
    { account_id, query: "SELECT count(*) FROM Log" },
    "count: 42",
    "graphql",
    nrql([]),
    [nrql(many(10, (facet) => ({ facet, count: 1 }))), "limit of 10"],
  ],
  newrelic_alerts_list: [
    "newrelic",
    { account_id },
    "Policy two",
    "graphql",
    inAccount({ alerts: { policiesSearch: { policies: [] } } }),
    [inAccount({ alerts: { policiesSearch: { policies: many(51, (id) => ({ id })) } } }), "limit of 50"],
  ],
  newrelic_incidents_list: [
    "newrelic",
    { account_id },
    "Errors are up",
    "graphql",
    inAccount(issues([])),
    [inAccount(issues([{ issueId: "a" }]), { errors }), "Partial: one region"],
  ],
  newrelic_entity_search: [
    "newrelic",
    { query: "name LIKE 'api'" },
    "api-two",
    "graphql",
    entities([]),
    [{ ...entities([{ guid: "a" }]), errors }, "Partial: one region"],
  ],
  newrelic_metrics_query: [
    "newrelic",
    { account_id, entity_guid: "G", metric_names: ["apm.errors"], from, to },
    SPIKE,
    "graphql",
    nrql([]),
    [nrql([{ count: 1 }], { messages: ["limit of inspected data"] }), "inspected data"],
  ],
  splunk_search: [
    "splunk",
    { query: "index=web | stats count by host" },
    "host: web1",
    "results",
    { results: [] },
    [{ results: [{ a: "1" }], ...warned }, "a peer is down"],
  ],
  splunk_alerts_list: [
    "splunk",
    {},
    "Disk full",
    "fired_alerts",
    list([]),
    [list([{ name: "a" }], 70), "Cut at 1 of 70"],
  ],
  splunk_saved_searches: [
    "splunk",
    {},
    "index=web error",
    "searches",
    list([]),
    [list([{ name: "a" }], 70), "Cut at 1 of 70"],
  ],
  splunk_saved_search_run: [
    "splunk",
    { name: "Errors in the last hour" },
    "host: web1",
    "results",
    { results: [] },
    [{ results: [{ a: "1" }], preview: true }, "Partial"],
  ],
  splunk_indexes_list: [
    "splunk",
    {},
    "events: 1200",
    "indexes",
    list([]),
    [{ ...list([{ name: "a" }]), ...warned }, "a peer is down"],
  ],
  servicenow_incident_query: [
    "servicenow",
    { query: "active=true" },
    "2 (In Progress)",
    "incident",
    { result: [] },
    [{ result: [{ active: "true" }], error: { message: "Transaction cancelled" } }, "Partial: Transaction cancelled"],
  ],
  servicenow_incident_get: [
    "servicenow",
    { identifier: "inc0012345" },
    "opened_at: 2026-01-01T00:00:00Z",
    "incident",
    { result: [] },
    [
      { result: [{ number: "INC0012345" }], error: { message: "Transaction cancelled" } },
      "Partial: Transaction cancelled",
    ],
  ],
  servicenow_cmdb_query: [
    "servicenow",
    { class: "cmdb_ci_server" },
    "name: web1",
    "server",
    { result: [] },
    [new Raw(200, { result: [{ name: "a" }] }, { "x-total-count": 3 }), "Access rules hide 2"],
  ],
  service_discover: [
    "prometheus",
    { list: "metrics" },
    "http_requests_total",
    "values",
    { status: "success", data: [] },
    [{ status: "success", data: ["up"], warnings: ["truncated"] }, "truncated"],
  ],
};

/** For each write: its service, arguments, what a success says, what its preview says, and the path that it goes to. */
export const WRITES = {
  grafana_alert_silence: [
    "grafana",
    { matchers: [{ name: "pod", value: "a" }], ends_at: "2h", comment: "c" },
    "silence s-1",
    /until .* \(2h\).\nIt covers 1 alert/,
    "silences",
  ],
  grafana_annotation_create: ["grafana", { text: "Deployed" }, "annotation 7", "the whole organisation", "annotations"],
  datadog_monitor_mute: [
    "datadog",
    { monitor_id: 12, end: 4_102_444_800 },
    "downtime d-1",
    /Checkout 5xx.*EVERY host.*until 2100-01-01/,
    "downtime",
  ],
  datadog_event_post: [
    "datadog",
    { title: "Deployed", text: "@oncall done" },
    "7654321098765432101",
    "notifies @oncall",
    "events",
  ],
  datadog_downtime_create: [
    "datadog",
    { scope: ["env:prod", "service:api"] },
    "downtime d-1",
    /ALL monitors for env:prod AND service:api.*FOREVER/,
    "downtime",
  ],
  newrelic_incident_ack: ["newrelic", { account_id, issue_id: "3f2a" }, "Acknowledged", "Errors are up", "graphql"],
  splunk_hec_send: ["splunk_hec", { event: { a: 1 }, index: "ops" }, "accepted", "index ops", "event"],
  servicenow_incident_create: [
    "servicenow",
    { short_description: "Down", urgency: 1, assignment_group: "Ops" },
    "Created INC0012345",
    /Ops \(f{32}\)/,
    "incident",
  ],
  servicenow_incident_update: [
    "servicenow",
    { sys_id: SYS_ID, fields: { state: 6 } },
    "Updated INC0012345",
    'state: "2 (In Progress)" becomes 6',
    SYS_ID,
  ],
  servicenow_change_create: [
    "servicenow",
    { short_description: "Upgrade", start_date: "now+1d" },
    "Created",
    "Moderate (30)",
    "change_request",
  ],
};
