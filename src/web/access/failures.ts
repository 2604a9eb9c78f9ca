import type { MiddlewareHandler } from "hono";
import { Refusal, refuse, type WebEnv } from "../http.ts";

const WINDOW_MS = 10_000;
const MAX_FAILURES = 30;

/** Tells a sender of wrong tokens to back off. Right ones still pass, so a flood cannot lock anybody out. */
export function limitFailures(): MiddlewareHandler<WebEnv> {
  const failures = new Map<string | undefined, number>();
  let windowEnd = 0;
  return async (context, next) => {
    await next();
    if (context.res.status !== 401) return;
    if (Date.now() > windowEnd) {
      failures.clear();
      windowEnd = Date.now() + WINDOW_MS;
    }
    const sender = context.env.incoming.socket.remoteAddress;
    const count = (failures.get(sender) ?? 0) + 1;
    failures.set(sender, count);
    if (count <= MAX_FAILURES) return;
    context.res = refuse(context, new Refusal(429, "Too many requests without a valid token. Try again in 10 s."));
  };
}
