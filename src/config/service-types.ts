import type { Env } from "../core/process.ts";

/** The keys of a service that name a credential's variable. */
export const CREDENTIAL_KEYS = ["token_env", "api_key_env", "app_key_env", "password_env", "auth_header_env"] as const;

/** A header, and what stands before the credential in it. */
type Carrier = [header: string, scheme?: string];
type UsualKey = (typeof CREDENTIAL_KEYS)[number] | "url" | "username" | "tenant" | "org_id" | "account_id";

interface ServiceTraits {
  /** For each key, the variables that usually hold its value. The first that is set counts. */
  usual: Partial<Record<UsualKey | "site" | "region", string[]>>;
  /** Where the vendor hosts it, when nobody names an address. */
  hosted?: (place: { site?: string | undefined; region?: string | undefined }) => string;
  /** Default: a bearer token. */
  token?: Carrier;
  /** Default: as the token. */
  apiKey?: Carrier;
}

export const NEW_RELIC_HOSTS: Env = { us: "api", eu: "api.eu", jp: "api.jp", gov: "gov-api" };

const TRAITS = {
  prometheus: {
    usual: {
      url: ["PROMETHEUS_URL"],
      auth_header_env: ["PROMETHEUS_AUTH_HEADER"],
      token_env: ["PROMETHEUS_TOKEN"],
      username: ["PROMETHEUS_USERNAME"],
      password_env: ["PROMETHEUS_PASSWORD"],
    },
  },
  victoriametrics: { usual: { url: ["VICTORIAMETRICS_URL"], token_env: ["VICTORIAMETRICS_TOKEN"] } },
  loki: {
    usual: {
      url: ["LOKI_ADDR", "LOKI_URL"],
      token_env: ["LOKI_BEARER_TOKEN"],
      username: ["LOKI_USERNAME"],
      password_env: ["LOKI_PASSWORD"],
      tenant: ["LOKI_ORG_ID"],
    },
  },
  elasticsearch: {
    usual: {
      url: ["ELASTICSEARCH_URL"],
      api_key_env: ["ELASTICSEARCH_API_KEY"],
      username: ["ELASTICSEARCH_USERNAME"],
      password_env: ["ELASTICSEARCH_PASSWORD"],
    },
    apiKey: ["authorization", "ApiKey"],
  },
  opensearch: {
    usual: { url: ["OPENSEARCH_URL"], username: ["OPENSEARCH_USERNAME"], password_env: ["OPENSEARCH_PASSWORD"] },
  },
  grafana: {
    usual: {
      url: ["GRAFANA_URL"],
      token_env: ["GRAFANA_SERVICE_ACCOUNT_TOKEN", "GRAFANA_API_KEY"],
      username: ["GRAFANA_USERNAME"],
      password_env: ["GRAFANA_PASSWORD"],
      org_id: ["GRAFANA_ORG_ID"],
    },
  },
  datadog: {
    usual: {
      site: ["DD_SITE"],
      api_key_env: ["DD_API_KEY", "DATADOG_API_KEY"],
      app_key_env: ["DD_APP_KEY", "DATADOG_APP_KEY"],
    },
    hosted: ({ site = "datadoghq.com" }) => `https://api.${site.replace(/^(https:\/\/)?(api\.|app\.)?/i, "")}`,
    token: ["dd-api-key"],
  },
  newrelic: {
    usual: {
      region: ["NEW_RELIC_REGION"],
      api_key_env: ["NEW_RELIC_API_KEY", "NEWRELIC_API_KEY"],
      account_id: ["NEW_RELIC_ACCOUNT_ID", "NEWRELIC_ACCOUNT_ID"],
    },
    hosted: ({ region = "us" }) => {
      const host = NEW_RELIC_HOSTS[region.toLowerCase()];
      return host ? `https://${host}.newrelic.com` : `the unknown region ${region}`;
    },
    token: ["api-key"],
  },
  splunk: {
    usual: {
      url: ["SPLUNK_URL"],
      token_env: ["SPLUNK_TOKEN"],
      username: ["SPLUNK_USERNAME"],
      password_env: ["SPLUNK_PASSWORD"],
    },
  },
  splunk_hec: {
    usual: { url: ["SPLUNK_HEC_URL"], token_env: ["SPLUNK_HEC_TOKEN"] },
    token: ["authorization", "Splunk"],
  },
  servicenow: {
    usual: {
      url: ["SERVICENOW_INSTANCE_URL"],
      token_env: ["SERVICENOW_ACCESS_TOKEN"],
      username: ["SERVICENOW_USERNAME"],
      password_env: ["SERVICENOW_PASSWORD"],
    },
    apiKey: ["x-sn-apikey"],
  },
  http: { usual: {} },
} satisfies Record<string, ServiceTraits>;

export type ServiceType = keyof typeof TRAITS;
export const SERVICE_TYPES: Record<ServiceType, ServiceTraits> = TRAITS;
