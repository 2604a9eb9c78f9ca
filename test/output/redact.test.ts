import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Intake } from "../../src/output/intake.ts";
import { containsMask, MASK } from "../../src/output/redact/mask.ts";
import { Redactor } from "../../src/output/redact/redactor.ts";
import { ENCODED_PLACES, HARMLESS, HIDING_PLACES } from "./samples.ts";

const SECRET = "q7Lm2Xv9Rt4Kp8Zw3Nc6Hb1Jd5Fg0SyTe2Ua9Wi4";
const base64 = (text) => Buffer.from(text).toString("base64");
const redactor = new Redactor();

function streamed(text, cuts, options = {}, from = redactor) {
  let result = "";
  const intake = new Intake(from.stream(options), true, (part) => {
    result += part;
  });
  const bytes = Buffer.from(text);
  const borders = [0, ...cuts.map((cut) => cut % (bytes.length + 1)).sort((a, b) => a - b), bytes.length];
  for (let index = 1; index < borders.length; index++) intake.write(bytes.subarray(borders[index - 1], borders[index]));
  intake.end();
  return result;
}

describe("text", () => {
  test.each(Object.entries({ ...HIDING_PLACES, ...ENCODED_PLACES }))("masks a secret in %s", (_, place) => {
    for (const text of [place(SECRET), `${place(SECRET)}\n`.replaceAll("\n", "\r\n"), `\ufeff${place(SECRET)}`]) {
      const masked = redactor.text(text);
      expect(masked).not.toContain(SECRET.slice(-12));
      expect(masked).not.toContain(base64(SECRET).slice(-16));
      expect(masked.split("\n")).toHaveLength(text.split("\n").length);
      expect(redactor.text(masked)).toBe(masked);
    }
  });

  test.each(HARMLESS)("leaves %s", (text) => expect(redactor.text(text)).toBe(text));

  test.each([
    ["user=bob password=hunter2 ok=true", `user=bob password=${MASK} ok=true`],
    ['{"password":"a","port":5432}', `{"password":"${MASK}","port":5432}`],
    [`/o?X-Amz-Signature=${"9f".repeat(32)}&a=1`, `/o?X-Amz-Signature=${MASK}&a=1`],
    [`open #obc_${"9f".repeat(24)} now`, `open #${MASK} now`],
    ["GET /?token=abc&page=2", `GET /?token=${MASK}&page=2`],
    ["postgres://app:pw@db:5432/shop", `postgres://app:${MASK}@db:5432/shop`],
    ["stringData:\n  a: b\n---\nkind: Pod\n", `stringData:\n  a: ${MASK}\n---\nkind: Pod\n`],
    ["stringData:\n  a: |\n    b\n---\nc: d", `stringData:\n  a: |\n    ${MASK}\n---\nc: d`],
    ['["redis-cli", "-a", "pw", "ping"]', `["redis-cli", "-a", "${MASK}", "ping"]`],
    ["key: |\n  a\ntoken: |\n  b\nnext: c", `key: |\n  a\ntoken: |\n  ${MASK}\nnext: c`],
  ])("keeps what surrounds the secret in %s", (text, masked) => expect(redactor.text(text)).toBe(masked));

  test("a key's header with no body does not swallow the lines after it", () => {
    const text = `a.pem:-----BEGIN RSA ${"PRIVATE"} KEY-----\nthe disk is full\nsecond line`;
    expect(redactor.text(text)).toBe(text);
  });

  test("masks a known value, also in a URL, in JSON and in base64", () => {
    const knowing = new Redactor();
    const value = 'plain "words" & more';
    knowing.add(value);
    for (const form of [value, encodeURIComponent(value), JSON.stringify(value), base64(value), base64(`u:${value}`)]) {
      expect(knowing.text(`saw ${form} here`)).toMatch(/^saw .{0,4}\[REDACTED:opsbelt\].{0,4} here$/);
    }
  });

  test("takes secret variables from the environment, and no others", () => {
    const knowing = new Redactor();
    knowing.addFrom({
      AWS_SECRET_ACCESS_KEY: SECRET,
      SSH_AUTH_SOCK: "/tmp/ssh-Xy12/agent.1",
      TOKEN_URL: "example.com",
    });
    expect(knowing.text(`${SECRET} /tmp/ssh-Xy12/agent.1 example.com`)).toBe(
      `${MASK} /tmp/ssh-Xy12/agent.1 example.com`,
    );
  });

  // Reading the rest of the line again for each trigger would take minutes.
  test.each([
    "mysql",
    "eyJ-",
    'data:{"a":"',
    "Private-Lines: 1 ",
    "LS0tLS1CRUdJT",
    "name: key, value: ",
    "cookie: $(",
    'auth:\\"a ',
  ])("gets past a long run of %s", (trigger) => {
    const text = `${trigger.repeat(600_000 / trigger.length)}\n\nnow token=${SECRET}`;
    expect(redactor.text(text).slice(-100)).not.toContain(SECRET);
  });

  test("only our own mask counts as one", () => {
    expect([MASK, encodeURIComponent(MASK)].map(containsMask)).toEqual([true, true]);
    expect(["[REDACTED]", "***", "<masked>"].some(containsMask)).toBe(false);
  });
});

describe("in chunks", () => {
  const secret = fc.stringMatching(/^[A-Za-z0-9]{28}$/).map((random) => `${SECRET.slice(0, 12)}${random}`);
  const planted = fc.tuple(fc.constantFrom(...Object.values(HIDING_PLACES)), secret);
  const noise = fc.oneof(
    fc.constantFrom(...HARMLESS),
    fc.string({ unit: "grapheme" }).map((text) => `note ${text}`),
  );
  const cuts = fc.array(fc.nat(), { maxLength: 30 });

  test("any chunking gives the same text, and no planted secret survives", async () => {
    const property = fc.property(
      fc.array(fc.tuple(noise, planted), { maxLength: 8 }),
      cuts,
      fc.boolean(),
      (parts, at, maskAll) => {
        const text = parts.map(([other, [place, value]]) => `${other}\n${place(value)}\n`).join("");
        const masked = streamed(text, at, { maskAll });
        expect(masked).toBe(redactor.text(text, { maskAll }));
        for (const [, [, value]] of parts) expect(masked).not.toContain(value.slice(8));
      },
    );
    await fc.assert(property, { seed: 4, numRuns: 400 });
  });

  test("secrets all along one very long line are masked as in a short one", async () => {
    const knowing = new Redactor();
    knowing.add("a known value");
    const item = (n) => `{"n":${n},"password":"${SECRET}","note":"a known value 中${"x".repeat(n % 700)}"}`;
    const text = Array.from({ length: 2_500 }, (_, n) => item(n)).join(",");
    const expected = text.replaceAll(SECRET, MASK).replaceAll("a known value", MASK);
    await fc.assert(
      fc.property(cuts, (at) => streamed(text, at, {}, knowing) === expected),
      { seed: 4, numRuns: 8 },
    );
  });

  test("a secret longer than any buffer is masked to its end", () => {
    expect(streamed(`token=${SECRET.repeat(30_000)}\nnext\n`, [])).toBe(`token=${MASK}\nnext\n`);
    const manifest = (value) => `data:\n  big: ${value}\n  small: ${value.slice(0, 20)}\nkind: Secret\n`;
    expect(streamed(manifest(SECRET.repeat(30_000)), [7])).toBe(manifest(MASK));
  });
});

describe("a credential read", () => {
  const maskAll = (text) => redactor.text(text, { maskAll: true }).replaceAll(MASK, "■");

  test.each([
    ["export REGION=eu\nDB_URL='x y'\n\n# old: abc", "export REGION=■\nDB_URL=■\n\n■"],
    [
      "data:\n  tls.crt: YWJj\n  conf: |\n    user: bob\nkind: Secret",
      "data:\n  tls.crt: ■\n  conf: |\n    ■\nkind: ■",
    ],
    ['{"user":"bob","pin":1234,"list":["a"]}', '{"user":"■","pin":■,"list":["■"]}'],
    ["[default]\naws_access_key_id = abc", "[default]\naws_access_key_id = ■"],
    ['CERT="one\nTWO=three"\nNEXT=1', "CERT=■\n■\nNEXT=■"],
    ["cat: .env: No such file or directory", "cat: ■ No such file or directory"],
  ])("keeps the names in %j", (text, masked) => expect(maskAll(text)).toBe(masked));

  test.each(["hunter2", "aHVudGVyMg==", "QUJDREU=", "admin:hunter2", "hunter=2", "Xk9pL2=mQ", "map[a:YWJj]", '"bare"'])(
    "shows nothing of %s",
    (text) => expect(maskAll(text)).toBe("■"),
  );
});

describe("data", () => {
  test("masks by key, by pair, by kind and by pattern, and leaves the original", () => {
    const value = {
      headers: { "set-cookie": ["a=b"], etag: "abc" },
      password: 1234,
      env: [{ name: "API_TOKEN", value: "abc" }],
      item: { data: { url: "abc" }, kind: "Secret" },
      log: "password=abc",
    };
    const original = structuredClone(value);
    expect(redactor.data(value)).toEqual({
      headers: { "set-cookie": [MASK], etag: "abc" },
      password: MASK,
      env: [{ name: "API_TOKEN", value: MASK }],
      item: { data: { url: MASK }, kind: "Secret" },
      log: `password=${MASK}`,
    });
    expect(value).toEqual(original);
  });

  test("of a credential read keeps names and the reply's own numbers", () => {
    const value = { status: 200, content: "A_B=c", body: { pin: 1234, note: "USER=x", flag: "true" } };
    expect(redactor.data(value, { maskAll: true })).toEqual({
      status: 200,
      content: `A_B=${MASK}`,
      body: { pin: MASK, note: MASK, flag: MASK },
    });
  });

  test("is bounded, and says so", () => {
    const loop = { self: undefined };
    loop.self = loop;
    expect(redactor.data(loop)).toEqual({ self: null, truncated: true });
    for (const large of ["x".repeat(5e6), Array(50_000).fill("y".repeat(100))]) {
      const cut = redactor.data({ large });
      expect(cut.truncated).toBe(true);
      expect(JSON.stringify(cut).length).toBeLessThan(4_100_000);
    }
  });
});
