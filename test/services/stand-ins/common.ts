import { Raw } from "../../http/server.ts";

export const TOKEN = "stand-in-value-5d1e";
export const APP_KEY = "stand-in-second-9b7a";
export const T0 = Date.parse("2026-01-01T00:00:00Z");
export const ISO = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z$/;

/** Twenty points a minute apart, level but for a spike at 00:12. */
export function spiked(point) {
  return Array.from({ length: 20 }, (_, minute) => point(T0 + minute * 60_000, minute === 12 ? 90 : 1));
}

/** A handler from `"METHOD /path"` patterns. `refuse(status, message)` words an error as the vendor does. */
export function routes(refuse, isSignedIn, table) {
  return (request, response) => {
    const denial = isSignedIn(request);
    if (denial !== true) return denial instanceof Raw ? denial : refuse(401, "credentials not accepted");
    for (const [pattern, answer] of Object.entries(table)) {
      const match = new RegExp(`^${pattern}$`).exec(`${request.method} ${request.path}`);
      if (match) return answer({ ...request, parts: match.slice(1).map(decodeURIComponent) }, response);
    }
    return refuse(404, "Not found");
  };
}

export const hasBearer = ({ headers }) => headers.authorization === `Bearer ${TOKEN}`;
