import { randomUUID } from "node:crypto";
import { z } from "zod";
import type { Tool } from "../../runtime/tool.ts";
import { maybe } from "../services/fields.ts";
import { Refusal, required, valueAt } from "../services/reply.ts";
import { serviceTool } from "../services/tool.ts";
import type { Request, Vendor } from "../services/types.ts";

const PATH = "/services/collector/event";
const NO_DATA = 5;

/** The HTTP Event Collector has its own port and its own token. */
export const collector: Vendor = {
  title: "Splunk event collector",
  types: ["splunk_hec", "splunk"],
  prefersFirstType: true,
  address: "hec_url",
  impliedPath: /\/services(\/collector(\/event)?(\/1\.0)?)?$/,
  errorIn: (reply) =>
    valueAt(reply, "code") ? `${valueAt(reply, "text")} (code ${valueAt(reply, "code")})` : undefined,
  async check(api) {
    // The token is checked before the body, so an empty one proves it and stores nothing.
    await api.send(onChannel({ method: "POST", path: PATH })).catch((error) => {
      if (!(error instanceof Refusal) || valueAt(error.reply, "code") !== NO_DATA) throw error;
    });
    return "accepts the token";
  },
};

export const hecSend: Tool = serviceTool(collector, {
  name: "splunk_hec_send",
  description: "Send one event to Splunk's HTTP Event Collector.",
  input: {
    event: z.record(z.string(), z.unknown()),
    source: maybe(),
    sourcetype: maybe(),
    index: maybe(),
    host: maybe(),
  },
  examples: [{ event: { action: "rollback", service: "api" }, index: "ops" }],
  timeout: 30,
  changes: "writes an event to Splunk",
  request: ({ event, source = "opsbelt", sourcetype = "opsbelt:event", index, host }) => ({
    path: PATH,
    json: { event, source, sourcetype, index, host },
  }),
  preview: ({ args }) =>
    `Adds one event to ${args.index ? `the index ${args.index}` : "the token's default index"}, for good.`,
  async run({ api, request, service }) {
    const reply = await api.send(onChannel(request)).catch((error) => {
      if (service.type === "splunk")
        api.note("The collector has its own port and token: configure a service of type splunk_hec.");
      throw error;
    });
    required(reply, "code");
    return { text: "Splunk accepted the event. It can take a moment to be searchable." };
  },
});

/** A token with indexer acknowledgement refuses a request that names no channel. */
function onChannel(request: Request): Request {
  return { ...request, headers: { "x-splunk-request-channel": randomUUID() } };
}
