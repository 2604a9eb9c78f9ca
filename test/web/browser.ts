import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { labName } from "../lab/components/lab.ts";

const DESK = { width: 1280, height: 860 };
const LOOKS = [
  ["dark", DESK, "dark"],
  ["phone", { width: 390, height: 800 }, "light"],
  ["light", DESK, "light"],
];

export function launchBrowser() {
  labName();
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
  return chromium.launch({ executablePath, args });
}

/** A page in a new profile. The test fails on a script error, a breach of the policy or a request to another origin. */
export async function openPage(browser, link) {
  const deviceScaleFactor = Number(process.env.OPSBELT_SCREENSHOT_SCALE ?? 1);
  const context = await browser.newContext({ viewport: DESK, locale: "en-GB", deviceScaleFactor });
  const page = await context.newPage();
  const troubles = [];
  page.on("pageerror", (error) => troubles.push(error.message));
  page.on("console", (message) => /Content Security|Trusted/i.test(message.text()) && troubles.push(message.text()));
  page.on(
    "request",
    (request) => new URL(request.url()).origin === new URL(link).origin || troubles.push(request.url()),
  );
  onTestFinished(async ({ task }) => {
    if (task.result?.state === "fail") console.error(await page.locator("body").innerText());
    await context.close();
    expect(troubles).toEqual([]);
  });
  await page.goto(link);
  return page;
}

/** Checks that the view fits a desk and a phone. With `OPSBELT_SCREENSHOTS` set to a folder, it saves pictures there. */
export async function inspect(page, name) {
  for (const [look, viewport, colorScheme] of LOOKS) {
    await page.setViewportSize(viewport);
    await page.emulateMedia({ colorScheme });
    await page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))");
    const tooWide = await page
      .locator("html, .scroller, dialog, .card")
      .evaluateAll((boxes) => boxes.filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.className));
    const folder = process.env.OPSBELT_SCREENSHOTS;
    if (folder) await page.screenshot({ path: join(folder, `${name}-${look}.png`) });
    expect.soft(tooWide, `${name}, ${look}`).toEqual([]);
  }
}
