import type { Env } from "../../core/process.ts";

export async function modelFetch(_url: string, _env: Env): Promise<typeof fetch> {
  return (input, init) => fetch(input, { ...init, redirect: "manual" });
}
