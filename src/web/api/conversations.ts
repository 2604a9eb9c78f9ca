import { Hono } from "hono";
import { z } from "zod";
import type { Chat } from "../chat/chat.ts";
import { inputOf, type WebEnv } from "../http.ts";
import { watch } from "./watch.ts";

const LOOK_MS = 50;

const questionInput = z.strictObject({ question: z.string(), conversation: z.string().optional() });

export function conversationRoutes(chat: Chat): Hono<WebEnv> {
  return new Hono<WebEnv>()
    .get("/", (context) => context.json(chat.store.list()))
    .post("/", async (context) => {
      const { question, conversation } = await inputOf(context, questionInput);
      return context.json({ id: await chat.ask(question, conversation) });
    })
    .get("/:id", (context) => watch(context, LOOK_MS, (seen) => chat.news(context.req.param("id"), seen)))
    .get("/:id/report", async (context) =>
      context.json({ markdown: await chat.store.exportMarkdown(context.req.param("id")) }),
    )
    .post("/:id/stop", (context) => {
      chat.stop(context.req.param("id"));
      return context.body(null, 204);
    })
    .delete("/:id", (context) => {
      chat.remove(context.req.param("id"));
      return context.body(null, 204);
    });
}
