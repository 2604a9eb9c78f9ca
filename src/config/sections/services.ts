import { z } from "zod";
import { envName, keyword, names } from "../fields.ts";
import { SERVICE_TYPES, type ServiceType } from "../service-types.ts";

const text = z.string().trim().min(1);
/** YAML reads an id made of digits as a number. */
const id = z.preprocess((value) => (typeof value === "number" ? String(value) : value), text);
const headerName = z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/, "must be the name of a header");

/** An address that a path can be added to. */
export function isBaseUrl(url: string): boolean {
  return /^https?:\/\/[^?#\s]+$/i.test(url) && URL.canParse(url);
}

const service = z
  .strictObject({
    type: keyword(Object.keys(SERVICE_TYPES) as [ServiceType, ...ServiceType[]]),
    url: text
      .refine(isBaseUrl, "must start with http:// or https://, and have no ? or #")
      .optional()
      .describe("With any path prefix. Datadog and New Relic can do without."),
    token_env: envName.optional().describe("The variable that holds a token."),
    api_key_env: envName.optional().describe("The variable that holds an API key."),
    app_key_env: envName.optional().describe("Datadog: the variable that holds the application key."),
    username: id.optional().describe("For basic authentication."),
    password_env: envName.optional().describe("The variable that holds the password of username."),
    auth_header_env: envName.optional().describe("The variable that holds a whole Authorization value."),
    headers: z.record(headerName, id).optional().describe("Sent with every request."),
    headers_env: z.record(headerName, envName).optional().describe("Headers whose values are in variables."),
    tenant: id.optional().describe("Sent as X-Scope-OrgID, for Loki, Mimir and Cortex."),
    ca_file: text.optional().describe("PEM certificates to trust, in place of the usual ones."),
    cert_file: text.optional().describe("A client certificate, in PEM."),
    key_file: text.optional().describe("Its private key, unless cert_file holds it."),
    org_id: id.optional().describe("Grafana: the one organisation that calls may use."),
    site: text.optional().describe("Datadog: datadoghq.com, datadoghq.eu and so on."),
    region: keyword(["us", "eu", "jp", "gov"]).optional().describe("New Relic: default us."),
    account_id: id.optional().describe("New Relic: the one account that calls may use."),
    cmdb_classes: names.optional().describe("ServiceNow: tables that servicenow_cmdb_query may read, beside cmdb_ci*."),
  })
  .superRefine((given, context) => {
    const need = (key: string, message: string): void => context.addIssue({ code: "custom", path: [key], message });
    if (!given.url && !SERVICE_TYPES[given.type].hosted) need("url", "must be set");
    if (given.password_env && !given.username) need("username", "must be set beside password_env");
    if (given.key_file && !given.cert_file) need("cert_file", "must be set beside key_file");
  })
  // An address that is left out is filled in with the services of the environment.
  .transform((given) => ({ ...given, url: given.url ?? "" }));

export type Service = z.output<typeof service>;
export const servicesSection = z.record(z.string().regex(/^[\w.-]+$/, "must be letters, digits, _ . and -"), service);
