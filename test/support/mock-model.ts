import { createServer } from "node:http";
import { text as readText } from "node:stream/consumers";

/**
 * A scripted OpenAI-compatible server, as strict as a real one about the order of messages.
 *
 *   const model = await startMockModel([call("shell", { command: "df" }), ({ last }) => `It says ${last}`]);
 *   sandbox({ config: { agent: model.config } });
 *
 * The script is a list of steps, one for each request, or one function for them all. A step is the answer's text, an
 * object, or a function (it may be async) from what the request holds to either:
 *
 *   { text, calls: [{ tool, args, id }], usage, finish }   a reply; `args` may be raw text
 *   { ..., drop: true }                                    the connection breaks before the reply's end
 *   { ..., hang: true }                                    the reply starts and never ends
 *   { ..., gapMs }                                         a pause between the words
 *   { status, message, headers }                           an HTTP error
 *   { raw, type }                                          exactly this body
 */
export async function startMockModel(script) {
  const requests = [];
  const server = createServer(async (request, response) => {
    try {
      if (request.url !== "/v1/chat/completions") return refuse(response, { status: 404, message: "no such path" });
      const seen = summarize(JSON.parse(await readText(request)), request.headers, requests.length);
      requests.push(seen);
      checkOrder(seen.messages);
      const next = typeof script === "function" ? script : script[seen.index];
      if (next === undefined) throw new Error(`the script has no step ${seen.index + 1}`);
      const step = typeof next === "function" ? await next(seen) : next;
      if (step.status) refuse(response, step);
      else if (step.raw) response.writeHead(200, { "content-type": step.type ?? "text/event-stream" }).end(step.raw);
      else await reply(response, typeof step === "string" ? { text: step } : step, seen);
    } catch (error) {
      refuse(response, { status: 400, message: `Mock model: ${error.message}` });
    }
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const url = `http://127.0.0.1:${server.address().port}/v1`;
  function stop() {
    server.closeAllConnections();
    return new Promise((resolve) => server.close(() => resolve(undefined)));
  }
  return { url, config: { model: "openai-compatible:mock", base_url: url }, requests, stop };
}

/** A step that makes one call, after saying `text`. */
export function call(tool, args = {}, text = "") {
  return { text, calls: [{ tool, args }] };
}

/** `results` answer the latest calls, in order; `last` is the last of them; `question` is the latest user message. */
function summarize(body, headers, index) {
  const { messages } = body;
  const latest = messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1);
  const results = latest.filter(({ role }) => role === "tool").map(({ content }) => content);
  const question = messages.findLast(({ role }) => role === "user")?.content;
  const tools = (body.tools ?? []).map((tool) => tool.function.name);
  return {
    index,
    body,
    headers,
    messages,
    system: messages[0].content,
    question,
    results,
    last: results.at(-1),
    tools,
  };
}

function checkOrder(messages) {
  let open = [];
  let before = "";
  for (const message of [...messages, { role: "end" }]) {
    if (message.role === "tool") {
      if (open.shift() !== message.tool_call_id) throw new Error("a result answers no call");
    } else {
      if (open.length > 0) throw new Error("a call has no result");
      if (message.role === "user" && before === "tool") throw new Error("unexpected role 'user' after role 'tool'");
      open = (message.tool_calls ?? []).map(({ id }) => id);
    }
    before = message.role;
  }
  const ids = messages.flatMap(({ tool_call_id: id }) => id ?? []);
  if (new Set(ids).size < ids.length) throw new Error("two calls have one id");
}

function refuse(response, { status, message = "refused", headers = {} }) {
  response.writeHead(status, { "content-type": "application/json", ...headers });
  response.end(JSON.stringify({ error: { message } }));
}

async function reply(response, { text = "", calls = [], usage, finish, drop, hang, gapMs }, { index, headers }) {
  const send = (chunk, then) => response.write(`data: ${JSON.stringify({ id: `reply${index}`, ...chunk })}\n\n`, then);
  const sendDelta = (delta, then) => send({ choices: [{ index: 0, delta }] }, then);
  response.writeHead(200, { "content-type": "text/event-stream" });
  sendDelta({ role: "assistant" });
  for (const word of text.match(/\s*\S+\s*/g) ?? []) {
    sendDelta({ content: word });
    if (gapMs) await new Promise((resolve) => setTimeout(resolve, gapMs));
  }
  for (const [place, { tool, args = {}, id = `call_${index}_${place}` }] of calls.entries()) {
    sendDelta({ tool_calls: [{ index: place, id, type: "function", function: { name: tool, arguments: "" } }] });
    const json = typeof args === "string" ? args : JSON.stringify(args);
    sendDelta({ tool_calls: [{ index: place, function: { arguments: json } }] });
  }
  if (drop) sendDelta({}, () => response.socket?.end());
  if (drop || hang) return;
  send({ choices: [{ index: 0, delta: {}, finish_reason: finish ?? (calls.length > 0 ? "tool_calls" : "stop") }] });
  const counts = { prompt_tokens: Math.ceil(Number(headers["content-length"]) / 4), completion_tokens: 20 };
  send({ choices: [], usage: usage ?? counts });
  response.end("data: [DONE]\n\n");
}
