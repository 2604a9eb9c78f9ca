import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { ROOT } from "../../scripts/bundle.ts";
import { run, writeFiles } from "../lab/components/process.ts";
import { startMockModel } from "../support/mock-model.ts";
import { sandbox } from "../support/sandbox.ts";
import { eventually } from "../support/wait.ts";
import { copyCheckout, installInto, pack } from "./pack.ts";

const { version } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));

async function gitUrl(folder) {
  const cwd = copyCheckout(folder);
  const env = { GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
  for (const args of [["init"], ["add", "."], [...identity, "commit", "-qm", "Copy"]])
    await run(["git", ...args], { cwd, env });
  return `git+${pathToFileURL(cwd)}`;
}

const CONSUMER = `import { type Approver, createRuntime, defineTool, openAiTools, type Result, z } from "opsbelt";

const greet = defineTool({
  name: "greet",
  description: "Say hello.",
  input: z.object({ name: z.string() }),
  plan: ({ name }) => ({ effects: [{ kind: "argv", argv: ["echo", name.toUpperCase()] }] }),
});
const approver: Approver = () => ({ verdict: "declined", by: "test" });
const runtime = await createRuntime({ customTools: [greet] });
const result: Result = await runtime.call("greet", { name: "ops" }, { approver });
console.log(result.text, openAiTools(runtime).length > 1);
await runtime.close();

// @ts-expect-error If the types had decayed to any, this would pass.
result.status satisfies number;
`;

describe.each([
  ["a tarball", pack],
  ["a git URL", gitUrl],
])("installed from %s", (_source, prepare) => {
  const folder = join(realpathSync(tmpdir()), `opsbelt package ${randomUUID()}`);
  const project = join(folder, "consumer");
  const installed = join(project, "node_modules/opsbelt");
  const command = join(project, "node_modules/.bin/opsbelt");
  const inProject = (argv, config = {}) => run(argv, { cwd: project, env: sandbox({ config }).env, inheritEnv: false });

  beforeAll(async () => {
    mkdirSync(folder);
    await installInto(project, await prepare(folder));
    // Nothing installed may lean on the place it was built in.
    rmSync(join(folder, "source"), { recursive: true });
  }, 600_000);
  afterAll(() => rmSync(folder, { recursive: true, force: true }));

  test("holds the product, its manual and its licences, and depends on zod alone", () => {
    const files = readdirSync(installed);
    expect(files).toEqual(expect.arrayContaining(["LICENSE", "README.md", "config.schema.json", "docs", "examples"]));
    for (const name of ["src", "test", "bench"]) expect(files).not.toContain(name);
    expect(readFileSync(join(installed, "dist/THIRD_PARTY_LICENSES.txt"), "utf8")).toContain("commander");
    expect(readdirSync(join(project, "node_modules")).filter((name) => !name.startsWith("."))).toEqual([
      "opsbelt",
      "zod",
    ]);
  });

  test("the command works", async () => {
    expect(await inProject([command, "--version"])).toBe(`${version}\n`);
    expect(await inProject([command, "check"])).toMatch(/^Memory /m);
    expect(await inProject([command, "call", "shell", "command=echo $((6 * 7))"])).toBe("42\n[exit_code=0]\n");
    const tools = JSON.parse(await inProject([command, "tools", "--json", "--toolsets", "all"]));
    expect(tools.map(({ name }) => name)).toEqual(
      expect.arrayContaining(["ssh_execute", "kubectl_get", "splunk_search"]),
    );
  });

  test("a strict TypeScript program compiles against the library, and runs", async () => {
    const compilerOptions = {
      strict: true,
      skipLibCheck: false,
      module: "nodenext",
      target: "es2022",
      types: ["node"],
      typeRoots: [join(ROOT, "node_modules/@types")],
    };
    writeFiles(project, {
      "main.ts": CONSUMER,
      "tsconfig.json": JSON.stringify({ compilerOptions, files: ["main.ts"] }),
    });
    await inProject([join(ROOT, "node_modules/.bin/tsc")]);
    expect(await inProject([process.execPath, "main.js"])).toBe("OPS\n[exit_code=0] true\n");
  });

  test.each(readdirSync(join(ROOT, "examples")).filter((name) => name.endsWith(".mjs")))(
    "the example %s runs",
    async (name) => {
      writeFiles(project, { [name]: readFileSync(join(installed, "examples", name)) });
      const model = await startMockModel(() => "All is well.");
      onTestFinished(model.stop);
      expect(await inProject([process.execPath, name], { agent: model.config })).not.toBe("");
    },
  );

  test("the console serves its page and all that the page names", async () => {
    const server = spawn(command, ["serve", "--port", "0"], { cwd: project, env: sandbox().env });
    onTestFinished(() => server.kill("SIGKILL"));
    let printed = "";
    for (const stream of [server.stdout, server.stderr]) {
      stream.on("data", (chunk) => {
        printed += chunk;
      });
    }
    await eventually(() => expect(printed).toMatch(/http:\/\/[\w.]+:\d+\D/));
    const [origin] = printed.match(/http:\/\/[\w.]+:\d+/);
    const page = await (await fetch(origin)).text();
    const assets = [...page.matchAll(/(?:src|href)="(?!data:)([^"]+)"/g)].map(([, path]) => path);
    expect(assets).toContainEqual(expect.stringMatching(/\.js/));
    for (const path of assets) {
      const response = await fetch(new URL(path, origin));
      expect([path, response.status]).toEqual([path, 200]);
      expect(response.headers.get("content-type")).not.toContain("text/html");
    }
  });
});
