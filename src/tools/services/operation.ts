import { serviceHeaders } from "../../config/service-headers.ts";
import { OpsbeltError } from "../../core/errors.ts";
import type { HttpEffect, Plan } from "../../core/plan.ts";
import { parseTime } from "../../core/time.ts";
import type { Outcome, Planned, Preview, RunContext, ToolContext } from "../../runtime/tool.ts";
import { mayContact, metadataGuard, withMetadataAddresses } from "../http/metadata.ts";
import { Api, type Line } from "./api.ts";
import { encodeRequest } from "./endpoint.ts";
import { present } from "./present.ts";
import { Refusal } from "./reply.ts";
import type { Call, Endpoint, Operation, Scope, Vendor } from "./types.ts";

type AnyOperation = Operation<unknown, unknown>;

export interface Detail {
  args: unknown;
  /** A configured service's name. Its settings stay out of the plan, because they may hold a literal secret. */
  service: string | Endpoint["service"];
  facts?: unknown;
  /** The service refused the look-up, so there is nothing left to send. */
  refused?: string;
}

const LOOK_UP_MS = 20_000;
const UNSURE = "The change may have been made all the same. It was not sent again: check before repeating it.";

export async function planOperation(
  vendor: Vendor,
  operation: AnyOperation,
  endpoint: Endpoint,
  args: unknown,
  context: ToolContext,
): Promise<Planned<Detail>> {
  const { name, service } = endpoint;
  // A credential that is not set is reported before anyone is asked.
  serviceHeaders(service, context.settings.env);
  const now = Date.now();
  const asWritten: Scope<unknown>["time"] = (text, _form, bare) => {
    parseTime(text, now, bare);
    return text;
  };
  const effectWith = (facts: unknown): HttpEffect => ({
    kind: "http",
    ...encodeRequest(vendor, service, operation.request(args, { service, now, time: asWritten, facts })),
    meaning: operation.meaning?.(args, facts) ?? { risk: "safe", reason: `only reads from ${vendor.title}` },
  });
  // The user chose a configured address. Any other is the model's, and may lead to a metadata service.
  const effect = name ? effectWith(undefined) : await withMetadataAddresses(effectWith(undefined), context);
  const plan = {
    target: name ? { service: name } : {},
    effects: [effect],
    detail: { args, service: name ?? service },
    timeout: operation.needsSeconds?.(args),
  };
  if (!operation.lookUp || !(await mayLook(effect, endpoint, context))) return plan;
  try {
    const line = lineFor(effect, endpoint, context, { deadline: now + LOOK_UP_MS });
    const facts = await operation.lookUp(args, new Api(vendor, endpoint, line), service);
    return { ...plan, effects: [effectWith(facts)], detail: { ...plan.detail, facts } };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const reason = "sends nothing further, because its look-up was refused";
    const looked: HttpEffect = { kind: "http", method: "GET", url: service.url, meaning: { risk: "safe", reason } };
    return { ...plan, effects: [looked], detail: { ...plan.detail, refused: error.message } };
  }
}

export async function previewOperation(
  vendor: Vendor,
  operation: AnyOperation,
  plan: Plan<Detail>,
  context: ToolContext,
): Promise<Preview | undefined> {
  if (!operation.preview || plan.detail.refused) return undefined;
  const isClosed = !(await mayLook(plan.effects[0] as HttpEffect, endpointOf(plan, context), context));
  const now = Date.now();
  const { call, usesTime } = openCall(vendor, operation, plan, context, now, { isClosed });
  return { text: await operation.preview(call), ...(usesTime ? { pin: now } : {}) };
}

export async function runOperation(
  vendor: Vendor,
  operation: AnyOperation,
  plan: Plan<Detail>,
  context: RunContext,
): Promise<Outcome> {
  if (plan.detail.refused) return { status: "failed", text: plan.detail.refused };
  const { change, deadline, pin } = context;
  // "In two hours" means what it meant when a person was shown it.
  const now = typeof pin === "number" ? pin : Date.now();
  const { call } = openCall(vendor, operation, plan, context, now, { change, deadline });
  const { notes } = call.api;
  try {
    return await present([await operation.run(call)].flat(), call.api, context);
  } catch (error) {
    if (error instanceof Refusal) {
      const outcome: Outcome = { status: "failed", text: error.message, notes, data: { reply: error.reply } };
      return change && error.status >= 500 ? { ...outcome, notes: [...notes, UNSURE], audited: "unknown" } : outcome;
    }
    if (!(error instanceof OpsbeltError)) throw error;
    const isUnsure = change && (error.fault === "lost" || error.fault === "timeout");
    return { status: "error", fault: error.fault, text: error.message, notes: isUnsure ? [...notes, UNSURE] : notes };
  }
}

function openCall(
  vendor: Vendor,
  operation: AnyOperation,
  plan: Plan<Detail>,
  context: ToolContext,
  now: number,
  limits: Partial<Line>,
): { call: Call<unknown, unknown>; usesTime: boolean } {
  const { args, facts } = plan.detail;
  const endpoint = endpointOf(plan, context);
  let usesTime = false;
  const time: Scope<unknown>["time"] = (text, form, bare) => {
    usesTime = true;
    return form(parseTime(text, now, bare));
  };
  const scope = { service: endpoint.service, now, time, facts };
  const api = new Api(vendor, endpoint, lineFor(plan.effects[0] as HttpEffect, endpoint, context, limits));
  return { call: { ...scope, args, api, request: operation.request(args, scope) }, usesTime };
}

function endpointOf({ detail: { service } }: Plan<Detail>, { settings }: ToolContext): Endpoint {
  return typeof service === "string"
    ? { name: service, service: settings.services[service] as Endpoint["service"] }
    : { service };
}

function lineFor(effect: HttpEffect, { name }: Endpoint, context: ToolContext, limits: Partial<Line>): Line {
  const { settings, http, signal } = context;
  return { settings, http, signal, deadline: 0, isForbidden: name ? undefined : metadataGuard(effect), ...limits };
}

async function mayLook({ addresses }: HttpEffect, { name, service }: Endpoint, context: ToolContext): Promise<boolean> {
  return !addresses && mayContact(service.url, context, name);
}
