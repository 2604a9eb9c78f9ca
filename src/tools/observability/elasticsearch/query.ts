import { z } from "zod";
import { counted, suggestion } from "../../../core/text.ts";
import type { Tool } from "../../../runtime/tool.ts";
import type { Api } from "../../services/api.ts";
import { count, invalid, words } from "../../services/fields.ts";
import { listAt, Refusal, valueAt } from "../../services/reply.ts";
import { serviceTool } from "../../services/tool.ts";
import type { Section } from "../../services/types.ts";
import { flatten } from "../../services/views/view.ts";
import { aggregationSections } from "./aggregations.ts";
import {
  type Cause,
  elasticsearch,
  fieldsIn,
  fieldsRequest,
  indexPath,
  indicesIn,
  reasonsOf,
  resolveRequest,
} from "./vendor.ts";

const WINDOW = 10_000;
const FIELD_IN_CLAUSE =
  /"(?:term|terms|match|match_phrase|range|prefix|wildcard|regexp)":\{"([^"]+)"|"field":"([^"]+)"/g;

interface Hit {
  _index?: string;
  _id?: string;
  _source?: object;
  sort?: unknown[];
}

const clause = z.record(z.string(), z.unknown());
// Models also write these as they would in Kibana's search bar or in a URL. Broken JSON stays an error.
const queryClause = z.preprocess(
  (given) => (typeof given === "string" && /^\s*[^\s{[]/.test(given) ? { query_string: { query: given } } : given),
  clause,
);
const sortClause = z.preprocess((given) => {
  const [, field, order] = (typeof given === "string" && /^(\S+)[: ](asc|desc)$/.exec(given)) || [];
  return field ? { [field]: order } : given;
}, clause);

export const elasticsearchQuery: Tool = serviceTool(elasticsearch, {
  name: "elasticsearch_query",
  description: "Search Elasticsearch or OpenSearch, with aggregations.",
  input: {
    index: words("A name, a pattern or a comma list"),
    query: queryClause
      .optional()
      .describe('One clause: {"range":{"@timestamp":{"gte":"now-1h"}}}. Default: everything'),
    size: count(10, WINDOW, 0),
    from: count(0, WINDOW, 0),
    sort: z.array(sortClause).optional().describe('[{"@timestamp":"desc"}]'),
    source: z.array(z.string()).optional().describe("Fields to return"),
    aggs: clause.optional(),
    search_after: z.array(z.string()).optional().describe("To go on from an earlier result"),
  },
  examples: [{ index: "logs-*", query: { match: { message: "timeout" } }, sort: [{ "@timestamp": "desc" }] }],
  request({ index, query = {}, size, from, sort, source, aggs, search_after }) {
    if ("query" in query)
      invalid('query takes the inner clause, such as {"match":{…}}. size, sort and aggs are arguments.');
    if (from + size > WINDOW) invalid(`from + size is at most ${WINDOW}. Further on, use sort and search_after.`);
    const inner = Object.keys(query).length > 0 ? query : { match_all: {} };
    return {
      path: `${indexPath(index)}/_search`,
      json: { query: inner, size, from, sort, _source: source, aggs, search_after },
    };
  },
  async run({ args, api, request }) {
    const reply = await api.send(request).catch(async (error) => {
      if (error instanceof Refusal && error.status === 404) api.note(await nearIndices(args.index, api));
      throw error;
    });
    const hits = listAt<Hit>(reply, "hits.hits").slice(0, args.size);
    noteGaps(reply, api);
    const stated = valueAt<number>(reply, "hits.total.value") ?? valueAt<number>(reply, "hits.total");
    const total = stated ?? (hits.length > 0 ? args.from + hits.length : 0);
    const isLowerBound =
      stated === undefined ? hits.length === args.size : valueAt(reply, "hits.total.relation") === "gte";
    const matches = `${isLowerBound ? "at least " : ""}${counted(total, "match", "matches")}`;
    const after = hits.at(-1)?.sort;
    if (hits.length > 0 && hits.length === args.size && (isLowerBound || total > args.from + hits.length)) {
      const isDeep = after && (args.search_after || args.from + 2 * args.size > WINDOW);
      const next = isDeep
        ? `search_after=${JSON.stringify(after.map(String))}, and no from`
        : `from=${args.from + hits.length}`;
      api.note(`Cut at size ${args.size}, of ${matches}. For more, use ${next}.`);
    }
    const whenEmpty = (): Promise<string> =>
      valueAt(reply, "_shards.total") === 0 ? nearIndices(args.index, api) : nearFields(args.index, args.query, api);
    const documents = { ...hitSection(hits), about: `of ${matches} in ${args.index}`, whenEmpty };
    const aggregated = aggregationSections(valueAt(reply, "aggregations") ?? {}, args.aggs ?? {}, api);
    if (args.size === 0 && total > 0) api.note(`In all, ${matches}.`);
    if (args.size > 0 || total === 0) return [...aggregated, documents];
    return aggregated.length > 0 ? aggregated : { text: "No documents were asked for." };
  },
});

function hitSection(hits: Hit[]): Section {
  const logs = hits.flatMap(({ _source = {} }) => {
    const { "@timestamp": time, message, ...labels } = flatten(_source);
    return time && message ? { time, message, labels } : [];
  });
  if (logs.length === hits.length && hits.length > 0) return { logs };
  return { noun: "document", rows: hits.map(({ _index, _id, _source }) => ({ _index, _id, ..._source })) };
}

function noteGaps(reply: unknown, api: Api): void {
  const {
    failed = 0,
    total,
    failures = [],
  } = valueAt<{ failed?: number; total?: number; failures?: { reason?: Cause }[] }>(reply, "_shards") ?? {};
  if (failed > 0)
    api.note(`Partial: ${failed} of ${total} shards failed. ${reasonsOf(failures[0]?.reason ?? {}).join("; ")}`);
  if (valueAt(reply, "timed_out")) api.note("Partial: the search timed out. Narrow the query or the time range.");
  if (valueAt(reply, "terminated_early")) api.note("Partial: the search was ended early.");
  const skipped = Number(valueAt(reply, "_clusters.skipped") ?? 0) + Number(valueAt(reply, "_clusters.failed") ?? 0);
  if (skipped > 0) api.note(`Partial: ${counted(skipped, "remote cluster")} did not answer.`);
}

async function nearIndices(index: string, api: Api): Promise<string> {
  const found = await api.aside(async (aside) => indicesIn(await aside.send(resolveRequest("*"))));
  const names = found?.map(({ name }) => name).filter((name) => !name.startsWith(".")) ?? [];
  const some = names.length > 0 ? ` Some that exist: ${names.slice(0, 10).join(", ")}.` : "";
  return `No index matches ${index}.${suggestion(index, names) || some}`;
}

/** A clause on a field that does not exist is no error: it matches nothing. */
async function nearFields(index: string, query: object | undefined, api: Api): Promise<string> {
  const used = [...JSON.stringify(query ?? {}).matchAll(FIELD_IN_CLAUSE)].map(([, key, field]) => key ?? field ?? "");
  const fields =
    used.length > 0 && (await api.aside(async (aside) => fieldsIn(await aside.send(fieldsRequest(index)))));
  if (!fields) return "";
  const names = fields.map(({ name }) => name);
  const unknown = [...new Set(used)].filter((name) => !names.includes(name) && !/^_|^boost$/.test(name));
  return unknown.map((name) => `There is no field "${name}".${suggestion(name, names)}`).join("\n");
}
