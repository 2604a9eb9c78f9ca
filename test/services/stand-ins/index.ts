import { serve } from "../../http/server.ts";
import { approve, sandbox } from "../../support/sandbox.ts";
import { APP_KEY, TOKEN } from "./common.ts";
import { datadog } from "./datadog.ts";
import { grafana } from "./grafana.ts";
import { elasticsearch, loki, prometheus } from "./metrics.ts";
import { newRelic } from "./newrelic.ts";
import { serviceNow } from "./servicenow.ts";
import { collector, splunk } from "./splunk.ts";

export const STAND_INS = {
  ...{ prometheus, victoriametrics: prometheus, loki, elasticsearch, grafana, datadog },
  ...{ newrelic: newRelic, splunk, splunk_hec: collector, servicenow: serviceNow },
};
const SETTINGS = { loki: { tenant: "team" }, datadog: { app_key_env: "SECOND" }, newrelic: { account_id: 1 } };

/** A stand-in, and a runtime with it as the service `main`. What `interfere` answers replaces the stand-in's answer. */
export async function standIn(type, { token = TOKEN, config = {}, service = {}, options = {} } = {}) {
  const usual = STAND_INS[type](options);
  let interference = (_request, _response) => undefined;
  const server = await serve((request, response) => {
    const instead = interference(request, response);
    return instead === "silence" ? undefined : (instead ?? usual(request, response));
  });
  const main = { type, url: server.url, token_env: "FIRST", ...SETTINGS[type], ...service };
  const box = sandbox({ config: { services: { main }, ...config }, env: { FIRST: token, SECOND: APP_KEY } });
  const runtime = await box.runtime();
  return {
    ...server,
    box,
    runtime,
    call: (tool, args = {}, callOptions = {}) => runtime.call(tool, args, callOptions),
    interfere(answer) {
      interference = answer;
    },
    writes: () => server.seen.filter(({ method }) => method !== "GET"),
    /** Approves a call, and also gives what the person was shown. */
    async approved(tool, args) {
      let shown: unknown;
      const approver = (request) => {
        shown = request;
        return approve.approver();
      };
      return { ...(await runtime.call(tool, args, { approver })), shown };
    },
  };
}
