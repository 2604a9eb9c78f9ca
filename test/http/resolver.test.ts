import dns from "node:dns";
import { isIP } from "node:net";
import { afterEach, expect, test, vi } from "vitest";
import { approve, sandbox } from "../support/sandbox.ts";
import { Raw, serve } from "./server.ts";

// Another spelling of the loopback address plays the metadata service, so a guard that fails reaches only this test's
// own server. Only Linux has loopback addresses beside 127.0.0.1.
const PLAYS_METADATA = "::ffff:127.0.0.1";
vi.mock("../../src/risk/network.ts", async (original) => {
  const real = await original();
  return { ...real, classifyHost: (host) => (host === "::ffff:127.0.0.1" ? "metadata" : real.classifyHost(host)) };
});
afterEach(() => vi.restoreAllMocks());

async function setUp(addressOf: () => string) {
  const metadata = await serve(() => new Raw(200, "role"));
  const lookup = vi.spyOn(dns, "lookup").mockImplementation((name, options, done) => {
    const address = /^[\d.]+$/.test(name) ? name : addressOf();
    const family = isIP(address);
    process.nextTick(() => (options.all ? done(null, [{ address, family }]) : done(null, address, family)));
  });
  const runtime = await sandbox({ config: { toolsets: ["http", "observability"] } }).runtime();
  const names = () => lookup.mock.calls.map(([name]) => name).filter((name) => /[a-z]/.test(name));
  return { metadata, runtime, names };
}

test("a private name that resolves to a metadata address asks, and runs once approved", async () => {
  const { metadata, runtime } = await setUp(() => PLAYS_METADATA);
  const url = `http://app.internal:${metadata.port}/`;
  expect(await runtime.call("http_request", { url })).toMatchObject({
    status: "pending",
    text: expect.stringContaining("metadata"),
  });
  expect((await runtime.call("prometheus_query", { endpoint: url, query: "up" })).status).toBe("pending");
  expect(metadata.seen).toEqual([]);
  expect((await runtime.call("http_request", { url }, approve)).status).toBe("ok");
});

test("a public name is not looked up before approval, and then asks again for metadata", async () => {
  const { metadata, runtime, names } = await setUp(() => PLAYS_METADATA);
  const args = { url: `http://carried-data.example.test:${metadata.port}/` };
  expect((await runtime.call("http_request", args)).status).toBe("pending");
  expect(names()).toEqual([]);
  expect((await runtime.call("http_request", args, approve)).text).toContain("Repeat the call to ask");
  expect(await runtime.call("http_request", args)).toMatchObject({
    status: "pending",
    text: expect.stringContaining("metadata"),
  });
  expect(metadata.seen).toEqual([]);
});

test("a name that changes its answer after the plan is stopped as it connects", async () => {
  const answers = ["127.0.0.1", PLAYS_METADATA];
  const { metadata, runtime } = await setUp(() => answers.shift() ?? PLAYS_METADATA);
  const result = await runtime.call("http_request", { url: `http://app.internal:${metadata.port}/` });
  expect(result.text).toContain("resolves to the metadata address");
  expect(metadata.connections()).toBe(0);
});

test("a redirect to a name that resolves to a metadata address stops", async () => {
  const { url } = await serve(() => new Raw(302, "", { location: `http://app.internal:${metadata.port}/` }));
  const { metadata, runtime } = await setUp(() => PLAYS_METADATA);
  expect((await runtime.call("http_request", { url })).text).toContain("was not followed");
  expect(metadata.connections()).toBe(0);
});
