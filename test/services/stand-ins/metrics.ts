import { Raw } from "../../http/server.ts";
import { hasBearer, routes, spiked, T0 } from "./common.ts";

export const envelope = (resultType, result, more = {}) => ({
  status: "success",
  data: { resultType, result },
  ...more,
});
const MATRIX = [{ metric: { job: "api" }, values: spiked((time, value) => [time / 1000, `${value}`]) }];
const NAMES = { __name__: ["http_requests_total", "up"], job: ["api", "db"], app: ["api", "db"] };
const labels = (prefix) => ({
  [`GET ${prefix}/labels`]: () => ({ status: "success", data: Object.keys(NAMES) }),
  [`GET ${prefix}/label/(.+)/values`]: ({ parts }) => ({ status: "success", data: NAMES[parts[0]] }),
});

/** For replies that the real servers in the lab cannot be made to give. */
export function prometheus() {
  const refuse = (status, error) => new Raw(status, { status: "error", errorType: "bad_data", error });
  return routes(refuse, hasBearer, {
    "(?:GET|POST) /api/v1/query": () => envelope("vector", [{ metric: { job: "api" }, value: [1, "1"] }]),
    "GET /api/v1/query_range": ({ query: { start, end, step } }) =>
      (end - start) / step <= 11_000 ? envelope("matrix", MATRIX) : refuse(400, "exceeded maximum resolution"),
    "GET /api/v1/alerts": () => ({
      status: "success",
      data: { alerts: [{ state: "firing", labels: { alertname: "Down" } }] },
    }),
    ...labels("/api/v1"),
  });
}

/** Two streams of 3,000 lines that alternate, 100 ns apart within each millisecond. */
export function loki() {
  const refuse = (status, message) => new Raw(status, message);
  const lines = Array.from({ length: 6_000 }, (_, n) => ({
    n,
    at: BigInt(T0 + (n >> 2)) * 1_000_000n + BigInt(n % 4) * 100n,
  }));
  const isSignedIn = (request) =>
    hasBearer(request) && (request.headers["x-scope-orgid"] === "team" || refuse(401, "no org id"));
  return routes(refuse, isSignedIn, {
    "GET /loki/api/v1/query_range": ({ query: { query, start, end, limit, direction } }) => {
      if (!/^\d{19}$/.test(start) || !/^\d{19}$/.test(end)) return refuse(400, "times are not nanoseconds");
      if (limit > 5_000) return refuse(400, "max entries limit per query exceeded");
      if (!/\{\w+=~?"(?!\.\*")/.test(query)) return refuse(400, "parse error at line 1, col 1");
      if (!query.startsWith("{")) return envelope("matrix", MATRIX);
      const inRange = lines.filter(({ at }) => at >= BigInt(start) && at < BigInt(end));
      const page = (direction === "backward" ? inRange.reverse() : inRange).slice(0, Number(limit));
      const streams = [0, 1].map((pod) => ({
        stream: { app: "api", pod: `api-${pod}` },
        values: page.filter(({ n }) => n % 2 === pod).map(({ n, at }) => [`${at}`, `line ${n}`]),
      }));
      return envelope(
        "streams",
        streams.filter(({ values }) => values.length > 0),
      );
    },
    ...labels("/loki/api/v1"),
  });
}

export const hits = (found, more = {}) => ({
  timed_out: false,
  _shards: { total: 2, failed: 0 },
  hits: { total: { value: found.length, relation: "eq" }, hits: found },
  ...more,
});

export function elasticsearch() {
  const refuse = (status, reason) => new Raw(status, { error: { type: "exception", reason }, status });
  return routes(refuse, hasBearer, {
    "POST /[^/]+/_search": ({ headers }) =>
      headers.accept === "application/json" && headers["content-type"] === "application/json"
        ? hits([{ _index: "logs", _id: "a", _source: { host: { name: "web1" }, code: 502 } }])
        : refuse(400, "Accept version must be either version 8 or 7"),
    "GET /_resolve/index/.+": () => ({ indices: [{ name: "logs" }] }),
    "GET /logs/_field_caps": () => ({ fields: { code: { long: {} } } }),
  });
}
