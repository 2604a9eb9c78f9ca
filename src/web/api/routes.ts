import { Hono } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { z } from "zod";
import type { Runtime } from "../../runtime/types.ts";
import type { Pass, SignIn } from "../access/sign-in.ts";
import { bearerOf } from "../access/tokens.ts";
import { Chat } from "../chat/chat.ts";
import { Questions } from "../chat/questions.ts";
import { inputOf, Refusal, type WebContext, type WebEnv } from "../http.ts";
import type { Caller } from "../mcp/callers.ts";
import { approvalRoutes } from "./approvals.ts";
import { conversationRoutes } from "./conversations.ts";
import { recordRoutes } from "./records.ts";
import { statusRoutes } from "./status.ts";

/** Anybody can send this request. */
const SIGN_IN_BYTES = 4_000;
const COOKIE = { path: "/api", httpOnly: true, sameSite: "Strict" } as const;

interface Parts {
  runtime: Runtime;
  signIn: SignIn;
  callers: Caller[];
  stopping: AbortSignal;
}

/** What the page talks to. Everything but signing in needs a pass, and an MCP token is none. */
export function consoleApi({ runtime, signIn, callers, stopping }: Parts): Hono<WebEnv> {
  const questions = new Questions(runtime);
  const chat = new Chat(runtime, questions, stopping);
  const cookieName = ({ env }: WebContext): string => `opsbelt_${env.incoming.socket.localPort}`;
  const passOf = (context: WebContext): Pass => ({
    cookie: getCookie(context, cookieName(context)) ?? "",
    key: bearerOf(context),
  });

  return new Hono<WebEnv>()
    .post("/sign-in", async (context) => {
      const { token } = await inputOf(context, z.strictObject({ token: z.string().trim() }), SIGN_IN_BYTES);
      const pass = signIn.exchange(token);
      if (!pass) throw new Refusal(401, "That link or token is wrong, has expired, or was already used.");
      const secure = context.req.header("origin")?.startsWith("https:") === true;
      setCookie(context, cookieName(context), pass.cookie, { ...COOKIE, secure });
      return context.json({ key: pass.key });
    })
    .use((context, next) => {
      if (signIn.admits(passOf(context))) return next();
      throw new Refusal(401, "Sign in with the link that opsbelt serve printed. An MCP token does not work here.");
    })
    .post("/sign-out", (context) => {
      signIn.revoke(passOf(context));
      deleteCookie(context, cookieName(context), COOKIE);
      return context.body(null, 204);
    })
    .route("/", approvalRoutes(runtime, questions, chat))
    .route("/", recordRoutes(runtime))
    .route("/", statusRoutes(runtime, questions, callers, stopping))
    .route("/conversations", conversationRoutes(chat));
}
