import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

test("imports point down the list in docs/architecture.md, never up", () => {
  const layers = [...readFileSync("docs/architecture.md", "utf8").matchAll(/^\| `src\/([\w.]+)\/?`/gm)].map(
    ([, name]) => name,
  );
  const depthOf = (path) => layers.indexOf(path.split("/")[0]);
  const files = readdirSync("src", { recursive: true }).filter((path) => path.endsWith(".ts"));
  expect(files.filter((path) => depthOf(path) < 0)).toEqual([]);

  const upward = files.flatMap((path) =>
    [...readFileSync(join("src", path), "utf8").matchAll(/(?:from |import\()"(\.[^"]+)"/g)]
      .map(([, imported]) => join(dirname(path), imported))
      .flatMap((imported) => (depthOf(imported) < depthOf(path) ? `${path} imports ${imported}` : [])),
  );
  expect(upward).toEqual([]);
});
