export const KEY = "opsbelt.key";
const UNREACHABLE = "opsbelt serve cannot be reached. Check that it is still running.";

/** Fires `signed-out` when the server no longer knows this browser. */
export const session = new EventTarget();

export class ApiError extends Error {
  /** 0 when there was no answer. */
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export type Query = Record<string, string | number | undefined>;

interface Options {
  method?: "POST" | "DELETE";
  query?: Query;
  body?: object;
  signal?: AbortSignal;
}

/** Calls the server. An answer with no content is `undefined`. */
export async function api<Answer = undefined>(path: string, options: Options = {}): Promise<Answer> {
  const { body, query = {}, signal, method = body ? "POST" : "GET" } = options;
  const given = Object.entries(query).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  const headers = { Authorization: `Bearer ${localStorage.getItem(KEY)}`, "Content-Type": "application/json" };
  const request = { method, headers, signal, body: body && JSON.stringify(body) };
  const response = await fetch(`api/${path}?${new URLSearchParams(given)}`, request).catch(() => {
    throw new ApiError(0, UNREACHABLE);
  });
  if (response.status === 204) return undefined as Answer;
  const answer = await response.json().catch(() => {
    throw new ApiError(0, UNREACHABLE);
  });
  if (response.ok) return answer;
  if (response.status === 401 && path !== "sign-in") {
    session.dispatchEvent(new Event("signed-out"));
  }
  throw new ApiError(response.status, answer.error);
}

export function hasKey(): boolean {
  return localStorage.getItem(KEY) !== null;
}

export async function signIn(token: string): Promise<void> {
  const { key } = await api<{ key: string }>("sign-in", { body: { token } });
  localStorage.setItem(KEY, key);
}

export async function signOut(): Promise<void> {
  await api("sign-out", { method: "POST" });
  localStorage.removeItem(KEY);
  session.dispatchEvent(new Event("signed-out"));
}
