import { describe, expect, test } from "vitest";
import { readSet, SETS, score } from "./labelled.ts";

describe.each(SETS)("%s", (name) => {
  test("every command is graded within its labelled range", () => {
    const { outside } = score(readSet(name));
    expect(outside.of).toBeGreaterThan(200);
    expect(outside.misses.map(({ command, got, min, max }) => `${got}, not ${min}..${max}: ${command}`)).toEqual([]);
  });
});
