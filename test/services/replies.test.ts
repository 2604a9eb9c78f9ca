import { describe, expect, test } from "vitest";
import { Raw } from "../http/server.ts";
import { approve, marker, sandbox } from "../support/sandbox.ts";
import { READS, WRITES } from "./cases.ts";
import { standIn } from "./stand-ins/index.ts";

const MALFORMED = [
  new Raw(200, "<html>Sign in</html>"),
  new Raw(200, '{"data":{"result":[{"a"'),
  { unexpected: true },
  new Raw(200, ""),
];

test("every service tool has a case", async () => {
  const runtime = await sandbox({ config: { toolsets: ["observability", "siem", "itsm"] } }).runtime();
  const names = runtime.tools().map(({ name }) => name);
  const ofServices = names.filter((name) => /^(prom|vict|loki|elas|graf|data|newr|splu|serv)/.test(name));
  expect(ofServices.sort()).toEqual(Object.keys({ ...READS, ...WRITES }).sort());
  expect(ofServices).toHaveLength(35);
});

describe.each(Object.entries(READS))("%s", (tool, [type, args, success, path, empty, [partial, warning]]) => {
  test("success, empty, partial and malformed replies", async () => {
    const service = await standIn(type);
    const replied = (reply) => {
      service.interfere((request) => (request.path.endsWith(path) ? reply : undefined));
      return service.call(tool, args);
    };
    const result = await service.call(tool, args);
    expect(result.text).toMatch(success);
    expect(result.status).toBe("ok");
    expect(result.data.reply ?? result.data.replies).toBeDefined();
    expect(
      (await service.call("read_output", { id: marker(result.text, "output_id"), grep: "^Reply" })).text,
    ).toContain("Reply:");

    expect((await replied(empty)).text).toMatch(/^No results: 0 .*It is now 2\d{3}-|^There is no incident/);
    expect(await replied(partial)).toMatchObject({ status: "ok", text: expect.stringContaining(warning) });
    for (const reply of MALFORMED) {
      expect(await replied(reply)).toMatchObject({
        status: "error",
        text: expect.stringContaining("not what this service should send"),
      });
    }
  });
});

describe.each(Object.entries(WRITES))("%s", (tool, [type, args, success, preview, path]) => {
  const isIt = ({ method, path: sentTo, text }) =>
    method !== "GET" && sentTo.endsWith(path) && !text.includes('"query":"query');

  test("waits for approval, shows what it covers, and is the same plan when repeated", async () => {
    const service = await standIn(type);
    const first = await service.call(tool, args);
    expect(first).toMatchObject({ status: "pending", risk: "high" });
    expect(service.seen.filter(isIt)).toEqual([]);
    const { shown, text, status } = await service.approved(tool, args);
    expect(shown).toMatchObject({ id: first.approval_id, target: { service: "main" } });
    expect(shown.preview).toMatch(preview);
    expect(text).toMatch(success);
    expect(text).not.toContain("NOT stored");
    expect([status, service.seen.filter(isIt).length]).toEqual(["ok", 1]);
  });

  test("is sent once, and left in doubt, after an empty, cut-off, malformed or 503 reply", async () => {
    const service = await standIn(type);
    const hangUp = (response) => response.destroy() && "silence";
    for (const reply of [...MALFORMED, new Raw(503, "busy"), hangUp]) {
      service.seen.length = 0;
      service.interfere((request, response) =>
        isIt(request) ? (reply === hangUp ? hangUp(response) : reply) : undefined,
      );
      const result = await service.call(tool, args, approve);
      expect(result.text).toContain("may have been made");
      expect(result.status).not.toBe("ok");
      expect(service.seen.filter(isIt)).toHaveLength(1);
    }
  });
});

test.each(Object.entries({ ...READS, ...WRITES }))("%s passes on a refusal", async (tool, [type, args]) => {
  const result = await (await standIn(type, { token: "a-wrong-value" })).call(tool, args, approve);
  expect(result.text).toMatch(/HTTP 40[13]: .*credentials not accepted.*opsbelt doctor/s);
  expect(result.status).toBe("failed");
});
