import { Raw } from "../../http/server.ts";
import { hasBearer, routes, TOKEN } from "./common.ts";

export const list = (entry, total = entry.length) => ({ entry, paging: { total } });
const SAVED = [
  { name: "Errors in the last hour", acl: { owner: "ops", app: "shop" }, content: { search: "index=web error" } },
  { name: "Clean up / web", acl: { owner: "ops", app: "shop" }, content: { search: "index=web | delete" } },
];

export function splunk({ jobs = "/services/search/v2/jobs" } = {}) {
  const refuse = (status, text) => new Raw(status, { messages: [{ type: "ERROR", text }] });
  const isSignedIn = (request) =>
    hasBearer(request) && (request.query.output_mode === "json" || new Raw(200, "<feed/>"));
  let polls = 0;
  return routes(refuse, isSignedIn, {
    [`POST ${jobs}`]: ({ form }) =>
      /^(search |\|)/.test(form?.search) ? new Raw(201, { sid: "17.42" }) : refuse(400, "Unknown search command"),
    [`GET ${jobs}/17.42`]: () =>
      polls++ === 0 ? new Raw(204) : list([{ content: { dispatchState: "DONE", isDone: true, resultCount: 1 } }]),
    [`(?:GET|POST) ${jobs}/17.42/results`]: () => ({
      preview: false,
      messages: [],
      results: [{ host: "web1", count: "3" }],
    }),
    [`POST ${jobs}/17.42/control`]: () => ({ messages: [] }),
    "GET /servicesNS/-/-/alerts/fired_alerts": () =>
      list([{ name: "-" }, { name: "Disk full", content: { triggered_alert_count: 2 } }]),
    "GET /servicesNS/-/-/saved/searches": () => list(SAVED),
    "POST /servicesNS/ops/shop/saved/searches/([^/]+)/dispatch": ({ parts }) =>
      SAVED.some(({ name }) => name === parts[0]) ? new Raw(201, { sid: "17.42" }) : refuse(404, "not found"),
    "GET /services/data/indexes": () => list([{ name: "web", content: { totalEventCount: 1200 } }]),
    "GET /services/authentication/current-context": () => list([{ content: { username: "ops" } }]),
  });
}

export function collector() {
  const refuse = (status, text, code = 4) => new Raw(status, { text, code });
  const isSignedIn = ({ headers }) =>
    headers.authorization === `Splunk ${TOKEN}` || refuse(403, "credentials not accepted");
  return routes(refuse, isSignedIn, {
    "POST /services/collector/event": ({ json, headers }) => {
      if (!headers["x-splunk-request-channel"]) return refuse(400, "Data channel is missing", 10);
      return json?.event ? { text: "Success", code: 0 } : refuse(400, "No data", 5);
    },
  });
}
