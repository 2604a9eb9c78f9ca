import type { Env } from "../../core/process.ts";
import { proxyFor } from "./proxy.ts";

/** A `fetch` for an SDK. It takes the usual proxy variables, and follows no redirect: a key would go along. */
export async function fetchFor(url: string, env: Env): Promise<typeof fetch> {
  const proxy = proxyFor(new URL(url), env);
  if (!proxy) return (input, init) => fetch(input, { ...init, redirect: "manual" });
  const { proxiedFetch } = await import("./proxied.ts");
  return proxiedFetch(proxy);
}
