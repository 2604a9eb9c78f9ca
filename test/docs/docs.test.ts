import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { generatedFiles } from "../../scripts/generated.ts";
import { loadSettings } from "../../src/config/settings.ts";
import { sandbox } from "../support/sandbox.ts";

const pages = ["README.md", ...readdirSync("docs").flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : []))];
const read = (path) => readFileSync(path, "utf8");
const blocks = (page, language) =>
  [...read(page).matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\``, "gms"))].map(([, text]) => text);

test("the generated files are current (npm run generate)", async () => {
  for (const [path, content] of Object.entries(await generatedFiles())) expect(read(path), path).toBe(content);
});

test.each(pages.flatMap((page) => blocks(page, "yaml").map((config, index) => [page, index + 1, config])))(
  "%s: configuration %i is valid",
  async (_page, _index, config) => {
    const { env, cwd, configFile } = sandbox({ config });
    expect((await loadSettings({ env, cwd })).configFile).toBe(configFile);
  },
);

test("the transcripts of opsbelt risk are true", async () => {
  const transcripts = pages.flatMap((page) => blocks(page, "console")).flatMap((block) => block.split(/^\$ /m));
  const shown = transcripts.flatMap((text) => [/^opsbelt risk '(.*)'\n([\s\S]*)/.exec(text)].filter(Boolean));
  expect(shown).not.toEqual([]);
  const box = sandbox();
  for (const [, command, output] of shown) expect((await box.cli(["risk", command])).stdout.trim()).toBe(output.trim());
});

test("every link leads somewhere, and the README lists every page", () => {
  const anchorsOf = (page) =>
    [...read(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = pages.flatMap((page) =>
    [
      ...read(page)
        .replace(/^```.*?^```/gms, "")
        .matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)]+))?\)/g),
    ].flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      return existsSync(target) && (!anchor || anchorsOf(target).includes(anchor)) ? [] : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
  expect(pages.slice(1).filter((page) => !read("README.md").includes(`(${page})`))).toEqual([]);
});
