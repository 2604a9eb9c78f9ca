import { needName } from "../../services/discover.ts";
import { segment } from "../../services/endpoint.ts";
import { invalid } from "../../services/fields.ts";
import { listAt, required, valueAt } from "../../services/reply.ts";
import type { Request, Vendor } from "../../services/types.ts";

const INDEX_NAME = /^-?(?:[\w*-]+:)?(?![_+-])[^\s\\/?"<>|#:%]{1,255}$/;
const DATE_MATH = /^-?<[\w.*-]*\{now[\w+/-]*(\{[\w.|:+-]+\})?\}[\w.*-]*>$/;

export interface Cause {
  type?: string;
  reason?: string;
  caused_by?: Cause;
  root_cause?: Cause[];
}

export const elasticsearch: Vendor = {
  title: "Elasticsearch or OpenSearch",
  types: ["elasticsearch", "opensearch"],
  longIntegers: true,
  errorIn(reply) {
    const error = valueAt<Cause | string>(reply, "error");
    return typeof error === "object" ? [...new Set(reasonsOf(error))].join("; ") : error;
  },
  async check(api) {
    // The root path needs a cluster privilege that a user who may only search lacks.
    const indices = listAt(await api.send(resolveRequest("*")), "indices");
    return `indices: ${indices.length}`;
  },
  discover: {
    indices: {
      request: ({ name }) => resolveRequest(name ?? "*"),
      run: async ({ api, request }) => ({ noun: "index", plural: "indices", rows: indicesIn(await api.send(request)) }),
    },
    fields: {
      request: (args) => fieldsRequest(needName(args, "an index or a pattern")),
      run: async ({ api, request }) => ({ noun: "field", rows: fieldsIn(await api.send(request)) }),
    },
  },
};

export function reasonsOf({ type, reason, caused_by, root_cause = [] }: Cause): string[] {
  return [[type, reason].filter(Boolean).join(": "), ...[...root_cause, caused_by ?? []].flat().flatMap(reasonsOf)];
}

/** An index expression as one path segment. Unchecked, it could turn a search into another API's request. */
export function indexPath(expression: string): string {
  const parts = expression.split(",").map((part) => part.trim());
  const wrong = parts.find((part) => !(part === "_all" || INDEX_NAME.test(part) || DATE_MATH.test(part)));
  if (wrong !== undefined) invalid(`${JSON.stringify(wrong)} is not an index name or pattern, such as logs-*.`);
  return `/${segment(parts.join(","))}`;
}

export function resolveRequest(pattern: string): Request {
  return { path: `/_resolve/index${indexPath(pattern)}` };
}

export function fieldsRequest(index: string): Request {
  return { path: `${indexPath(index)}/_field_caps`, query: { fields: "*" } };
}

export function indicesIn(reply: unknown): { name: string; kind: string }[] {
  required(reply, "indices");
  return Object.entries({ data_streams: "data stream", aliases: "alias", indices: "index" }).flatMap(([key, kind]) =>
    (valueAt<{ name: string }[]>(reply, key) ?? []).map(({ name }) => ({ name, kind })),
  );
}

export function fieldsIn(reply: unknown): { name: string; type: string }[] {
  const fields = Object.entries(required<Record<string, object>>(reply, "fields"));
  const rows = fields.map(([name, types]) => ({ name, type: Object.keys(types).join(", ") }));
  return rows.filter(({ name }) => !name.startsWith("_")).sort((a, b) => (a.name < b.name ? -1 : 1));
}
