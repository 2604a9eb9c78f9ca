import { Hono } from "hono";
import { z } from "zod";
import type { Runtime } from "../../runtime/types.ts";
import { fingerprint } from "../access/tokens.ts";
import type { Chat } from "../chat/chat.ts";
import type { Questions } from "../chat/questions.ts";
import { inputOf, Refusal, type WebEnv } from "../http.ts";
import type { Overview } from "./types.ts";
import { watch } from "./watch.ts";

const LOOK_MS = 250;

const answerInput = z.strictObject({
  verdict: z.enum(["approved", "declined"]),
  again: z.boolean().optional(),
  note: z.string().trim().max(4_000).optional(),
});

/** The approvals and grants of all the user's processes. */
export function approvalRoutes(runtime: Runtime, questions: Questions, chat: Chat): Hono<WebEnv> {
  function overview(): Overview {
    const records = runtime.approvals.list();
    const pending = records.flatMap(({ request, answer }) => (answer ? [] : request));
    const approved = records.flatMap(({ request, answer }) => (answer?.verdict === "approved" ? request : []));
    const [grants, running] = [runtime.grants.list(), chat.running()];
    const ids = [pending, approved].map((requests) => requests.map(({ id }) => id));
    return { cursor: fingerprint(JSON.stringify([ids, grants, running])), pending, approved, grants, running };
  }

  return new Hono<WebEnv>()
    .get("/overview", (context) => watch(context, LOOK_MS, overview))
    .post("/approvals/:id", async (context) => {
      const { verdict, again, note } = await inputOf(context, answerInput);
      const by = `${runtime.settings.user} in the console`;
      const answer = verdict === "approved" ? { verdict, by, again } : { verdict, by, note: note || undefined };
      questions.answer(context.req.param("id"), answer);
      return context.body(null, 204);
    })
    .delete("/grants/:id", (context) => {
      if (!runtime.grants.revoke(context.req.param("id"))) throw new Refusal(404, "That grant has already ended.");
      return context.body(null, 204);
    });
}
