import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { MASK } from "../../src/output/redact/mask.ts";
import { approve, marker, sandbox } from "../support/sandbox.ts";
import { linesOf, wordFor } from "./logs.ts";
import { HIDING_PLACES } from "./samples.ts";

describe("long output", () => {
  test("keeps its closing error, and the rest can be read without a second run", async () => {
    const runtime = await sandbox().runtime();
    const { text, output_id: id } = await runtime.call("shell", { command: "seq 50000; echo FATAL" });
    expect(text).toMatch(/left out.*\nFATAL\n\[output_id=\w+\]\n\[exit_code=0\]$/s);
    expect((await runtime.call("read_output", { id, grep: "^31337$" })).text).toContain("31337: 31337");
    expect((await runtime.call("read_output", { id, start: 20_000 })).text).toMatch(
      /continue with start=\d+\.\n\[output_id=/,
    );
    expect((await runtime.call("analyze_output", { id, focus: "31337" })).text).toContain("L31337 31337");
    for (const tool of ["read_output", "analyze_output"]) {
      expect((await runtime.as({ caller: "other" }).call(tool, { id })).text).toContain("not found");
    }
  });

  test("survives a state folder that cannot hold it", async () => {
    const box = sandbox();
    box.write(join(box.stateDir, "outputs"), "a file in the folder's place");
    const { text } = await (await box.runtime()).call("shell", { command: "seq 50000; echo FATAL" });
    expect(text).toMatch(/^FATAL\nWhat was left out could not be stored/m);
  });

  test("of Chinese text is stored intact", async () => {
    const box = sandbox();
    box.write(
      "zh.log",
      linesOf(12_000, (n) => `第${n}行：正在处理请求数据`),
    );
    const runtime = await box.runtime();
    const { output_id: id } = await runtime.call("shell", { command: "cat zh.log" });
    expect((await runtime.call("read_output", { id, grep: "^第\\d+行：正在处理请求数据$" })).text).toContain(
      "lines: 12000 in",
    );
  });

  test("analyze_output wants text or an id", async () => {
    const runtime = await sandbox().runtime();
    expect(await runtime.call("analyze_output", {})).toMatchObject({ status: "error", fault: "invalid" });
    expect((await runtime.call("analyze_output", { output: "ok\nERROR gone" })).text).toContain("L2 ERROR gone");
  });

  test("opsbelt analyze reads a file or stdin, and its handle works in another process", async () => {
    const box = sandbox();
    const log = linesOf(5_000, (n) => (n === 2_500 ? "ERROR bad password=hunter2" : `request ${n} served`));
    box.write("app.log", log);
    const [file, piped, missing] = await Promise.all([
      box.cli(["analyze", "app.log"]),
      box.cli(["analyze", "--focus", "request 4321"], { input: log }),
      box.cli(["analyze", "nothing.log"]),
    ]);
    expect(file.stdout).toContain(`L2501 ERROR bad password=${MASK}`);
    expect(piped.stdout).toContain("L4322 request 4321 served");
    expect(missing).toMatchObject({ code: 2, stderr: expect.stringContaining("Cannot read nothing.log") });
    const read = await (await box.runtime({ caller: "cli" })).call("read_output", {
      id: marker(file.stdout, "output_id"),
      end: 1,
    });
    expect(read.text).toContain("1: request 0 served");
  });
});

describe("secrets", () => {
  const PLANTED = "Zq81Planted7x";
  const planted = (n) => `${PLANTED}${wordFor(n)}A1b2C3d4E5f6G7h8I9j0K1l`;

  test("reach no channel and no stored file", async () => {
    const [configured, ambient] = [planted(900), planted(901)];
    const box = sandbox({
      config: { services: { metrics: { type: "prometheus", url: "http://127.0.0.1:9", token_env: "METRICS_LOGIN" } } },
      env: { METRICS_LOGIN: configured, AWS_SECRET_ACCESS_KEY: ambient },
    });
    const everyPlace = Object.values(HIDING_PLACES).map((place, n) => place(planted(n)));
    const notes = `${everyPlace.join("\n")}\nERROR event: saw ${configured} and ${ambient}\n`;
    box.write("notes.txt", notes);
    box.write(".env", `PLAIN_NAME=${planted(902)}\n`);
    const runtime = await box.runtime();
    const seen = [];
    const options = {
      approver: (request) => seen.push(request) && approve.approver(),
      onGraded: (graded) => void seen.push(graded),
      onProgress: (message) => seen.push(message),
    };
    const call = async (tool, args, more = {}) => {
      const result = await runtime.call(tool, args, { ...options, ...more });
      seen.push(result);
      return result;
    };

    expect((await call("shell", { command: "cat notes.txt; cat notes.txt >&2" })).text).toContain(
      `saw ${MASK} and ${MASK}`,
    );
    const { output_id: id } = await call("shell", { command: "seq 9000; cat notes.txt; seq 9000" });
    expect((await call("read_output", { id, start: 9_000 })).text).toContain(`DB_PASSWORD=${MASK}`);
    await call("analyze_output", { id, focus: "password" });
    await call("analyze_output", { output: notes });
    await call("read_file", { path: "notes.txt" });
    await call("read_file", { path: `missing-${configured}` });
    expect((await call("shell", { command: "cat .env; cut -d= -f2 .env" })).text).toContain(
      `PLAIN_NAME=${MASK}\n${MASK}`,
    );
    await call("shell", { command: `sh -c 'exit 0' --password ${planted(903)}; rm -f none` });
    await call("shell", { command: "true", [`token=${planted(904)}`]: 1 });
    await call("write_file", { path: "notes.txt", content: `${notes}api_key: ${planted(905)}\n` });
    let job = await call(
      "shell",
      { command: "head -c 20 notes.txt; sleep 0.3; tail -c +21 notes.txt" },
      { jobAfterMs: 100 },
    );
    while (job.status === "running") job = await call("job_wait", { id: job.job_id });
    await call("shell", { command: `DB_PASSWORD=${planted(906)} rm -r none` }, { approver: undefined });
    await runtime.close();

    expect(JSON.stringify(seen).match(new RegExp(`.{0,80}${PLANTED.slice(0, 8)}`))?.[0]).toBeUndefined();
    const files = readdirSync(box.stateDir, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    expect(files.map(({ parentPath }) => parentPath).join()).toMatch(/(?=.*audit)(?=.*outputs)(?=.*approvals)/);
    for (const { parentPath, name } of files)
      expect(readFileSync(join(parentPath, name), "utf8"), name).not.toContain(PLANTED);
  });

  test("a mask is not written back over the real value", async () => {
    const box = sandbox();
    const file = box.write("app.yaml", "port: 1\npassword: hunter2\n");
    const runtime = await box.runtime();
    const { data } = await runtime.call("read_file", { path: file });
    const written = await runtime.call("write_file", { path: file, content: data.content.replace("1", "2") }, approve);
    expect(written.text).toContain("masks");
    expect(readFileSync(file, "utf8")).toBe("port: 1\npassword: hunter2\n");
  });

  test("a Secret's values are masked in any output format", async () => {
    const box = sandbox();
    box.write(
      "bin/kubectl",
      `#!/bin/sh\ncase "$*" in *'{.data}'*) echo '{"dsn":"aHVudGVyMg=="}';; *secret*) printf hunter2;; esac`,
      { mode: 0o755 },
    );
    const runtime = await box.runtime({ env: { ...box.env, PATH: `${box.cwd}/bin:${box.env.PATH}` } });
    const get = (format) => runtime.call("shell", { command: `kubectl get secret s -o '${format}'` }, approve);
    expect((await get("jsonpath={.data}")).text).toContain(`{"dsn":"${MASK}"}`);
    expect((await get("go-template={{.data.dsn|base64decode}}")).data.stdout).toBe(MASK);
  });
});
