import { beforeAll, expect, test } from "vitest";
import { approve, sandbox } from "../support/sandbox.ts";
import { startDocker } from "./components/docker.ts";

let engine: Awaited<ReturnType<typeof startDocker>>;
beforeAll(async () => {
  engine = await startDocker();
  return engine.stop;
});

const box = () => sandbox({ config: { toolsets: ["docker", "file"] }, env: engine.env });

test("an MCP client builds, runs and inspects a container", async () => {
  const { mcp, cwd } = box();
  const { call } = await mcp({ elicit: () => ({ action: "accept", content: {} }) });
  const text = async (tool, args) => (await call(tool, args)).text;
  const content = `FROM ${engine.image}\nRUN echo built > /note\nCMD echo "started in $MODE"; exec sleep 9999\n`;
  await call("write_file", { path: "app/Buildfile", content });

  expect(await text("docker_build", { context: "app", dockerfile: "app/Buildfile", tag: "shop/web:1" })).toContain(
    "[exit_code=0]",
  );
  expect(await text("docker_images", { filter: "shop/*" })).toMatch(/shop\/web +1/);
  const options = {
    name: "web",
    ports: ["127.0.0.1:18080:80"],
    volumes: [`${cwd}/app:/app:ro`],
    env: { MODE: "test" },
  };
  expect(await text("docker_run", { image: "shop/web:1", ...options })).toMatch(/^[0-9a-f]{64}\n/);
  expect(await text("docker_ps", { filter: "name=web" })).toContain("18080->80");
  await expect
    .poll(() => text("docker_logs", { container: "web", tail: 5 }), { timeout: 10_000 })
    .toContain("started in test");
  expect(await text("docker_exec", { container: "web", command: "cat /note; ls /app" })).toContain("built\nBuildfile");
  expect(await text("docker", { command: "inspect -f '{{.State.Status}}' web" })).toContain("running");
  expect(await text("docker_logs", { container: "web", follow: true, timeout: 2 })).toMatch(
    /started in test[\s\S]*follows a stream/,
  );
  expect(await text("docker", { command: "rm -f web" })).toContain("[exit_code=0]");
  expect(await text("docker_ps", { all: true })).not.toContain("shop/web");
});

test("every tool reports failure, and none waits for a terminal", async () => {
  const runtime = await box().runtime();
  for (const [tool, args, wanted] of [
    ["docker_ps", { filter: "colour=red" }, /invalid filter/i],
    ["docker_images", { filter: "colour=red" }, /invalid filter/i],
    ["docker_build", { context: "." }, /Dockerfile/],
    ["docker_run", { image: engine.image, command: "echo bad >&2; exit 7", detach: false }, /bad\n\[exit_code=7]/],
    ["docker_logs", { container: "absent" }, /No such container/],
    ["docker_exec", { container: "absent", command: "ls" }, /No such container/],
    ["docker", { command: `run -it ${engine.image} sh` }, /not a TTY/],
  ]) {
    expect(await runtime.call(tool, args, approve)).toMatchObject({
      status: "failed",
      text: expect.stringMatching(wanted),
    });
  }
});
