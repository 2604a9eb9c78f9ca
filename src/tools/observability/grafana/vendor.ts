import { z } from "zod";
import type { Service } from "../../../config/sections/services.ts";
import { invalid, maybe } from "../../services/fields.ts";
import { listAt, valueAt } from "../../services/reply.ts";
import type { Request, Vendor } from "../../services/types.ts";
import type { Labels } from "../../services/views/view.ts";

export const ALERTMANAGER = "/api/alertmanager/grafana/api/v2";
export const DATASOURCES: Request = { path: "/api/datasources" };

export interface Datasource {
  uid: string;
  name: string;
  type: string;
  isDefault?: boolean;
}

export interface Alert {
  labels?: Labels;
  startsAt?: string;
  status?: { state?: string };
  annotations?: { summary?: string };
}

export const grafana: Vendor = {
  title: "Grafana",
  types: ["grafana"],
  impliedPath: /\/api$/,
  errorIn(reply) {
    // A query's error sits beside its frames, under 200, 207 or 400. A write's success has a message too.
    const results = Object.values(valueAt<Record<string, { error?: string }>>(reply, "results") ?? {});
    const failed = results.map((result) => result?.error).filter(Boolean);
    return failed.join("; ") || (valueAt(reply, "status") === "error" ? valueAt(reply, "error") : undefined);
  },
  async check(api) {
    listAt(await api.send({ path: "/api/search", query: { limit: 1 } }), "");
    return "lists dashboards";
  },
  discover: {
    datasources: {
      request: () => DATASOURCES,
      async run({ api, request }) {
        const found = listAt<Datasource>(await api.send(request), "");
        return {
          noun: "data source",
          rows: found.map(({ uid, type, isDefault, name }) => ({ uid, type, isDefault, name })),
        };
      },
    },
    alerts: {
      request: () => ({ path: `${ALERTMANAGER}/alerts` }),
      async run({ api, request }) {
        const rows = listAt<Alert>(await api.send(request), "").map(({ labels, startsAt, status, annotations }) => ({
          ...{ state: status?.state, since: startsAt },
          ...labels,
          summary: annotations?.summary,
        }));
        return { noun: "alert", rows };
      },
    },
  },
};

export const uid = z.string().regex(/^[\w-]{1,128}$/, "must be a uid: letters, digits, _ and -");
export const maybeUid = maybe().pipe(uid.optional());
export const orgField = { org_id: z.int().positive().optional() };

/** A request within the organisation that a call names. A configured one cannot be left. */
export function inOrg({ org_id }: { org_id?: number | undefined }, service: Service, request: Request): Request {
  if (org_id === undefined) return request;
  if (service.org_id && service.org_id !== String(org_id)) {
    invalid(`This Grafana is configured for organisation ${service.org_id}. Leave org_id out.`);
  }
  return { ...request, headers: { "x-grafana-org-id": String(org_id) } };
}
