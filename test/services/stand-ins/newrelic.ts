import { Raw } from "../../http/server.ts";
import { routes, spiked, T0, TOKEN } from "./common.ts";

export const inAccount = (account, more = {}) => ({ data: { actor: { account } }, ...more });
export const nrql = (results, metadata = {}) => inAccount({ nrql: { results, metadata } });
const failure = (message, data = null) => ({
  data,
  errors: [{ message, extensions: { errorClass: "INVALID_INPUT" } }],
});

export function newRelic() {
  const refuse = (status, message) => new Raw(status, failure(message));
  return routes(refuse, ({ headers }) => headers["api-key"] === TOKEN, {
    "POST /graphql": ({ json: { query, variables = {} }, headers }) => {
      const declared = [...query.matchAll(/\$(\w+):\w+(!?)/g)];
      const isDeclared = (name) => declared.some((match) => match[1] === name);
      if (declared.some(([, name, needed]) => needed && variables[name] === undefined))
        return failure("variable is required");
      if ([...query.matchAll(/:\$(\w+)/g)].some(([, name]) => !isDeclared(name)))
        return failure("variable is not defined");
      if (query.split("{").length !== query.split("}").length) return failure("syntax error");
      if (isDeclared("accountId") && !Number.isInteger(variables.accountId)) return failure("accountId is not an Int");
      if (query.includes("aiIssues") && !headers["nerd-graph-unsafe-experimental-opt-in"])
        return failure("opt in first");
      const nextCursor = variables.c ? null : "two";
      const page = variables.c ?? "one";

      if (query.includes("aiIssuesAckIssue")) {
        return {
          data: {
            aiIssuesAckIssue:
              variables.i === "3f2a" ? { result: { action: "ACK" } } : { error: "no such issue", result: null },
          },
        };
      }
      if (query.includes("accounts")) return { data: { actor: { accounts: [{ id: 1 }] } } };
      if (query.includes("policiesSearch"))
        return inAccount({
          alerts: { policiesSearch: { nextCursor, policies: [{ id: page, name: `Policy ${page}` }] } },
        });
      if (query.includes("entitySearch")) {
        return {
          data: {
            actor: {
              entitySearch: { count: 2, results: { nextCursor, entities: [{ guid: page, name: `api-${page}` }] } },
            },
          },
        };
      }
      if (query.includes("aiIssues")) {
        return inAccount({
          aiIssues: {
            issues: { issues: [{ issueId: "3f2a", title: ["Errors are up"], priority: "HIGH", activatedAt: T0 }] },
          },
        });
      }
      if (!/\b(FROM|SHOW)\b/.test(variables.q))
        return failure("NRQL Syntax Error", { actor: { account: { nrql: null } } });
      if (variables.q.includes("uniques")) return nrql([{ "uniques.metricName": ["apm.errors"] }]);
      if (variables.q.includes("SHOW")) return nrql([{ eventType: "Log" }]);
      if (variables.q.includes("keyset")) return nrql([{ key: "message", type: "string" }]);
      if (!variables.q.includes("TIMESERIES")) return nrql([{ count: 42 }]);
      return nrql(
        spiked((time, value) => ({ beginTimeSeconds: time / 1000, endTimeSeconds: time / 1000 + 60, average: value })),
      );
    },
  });
}
