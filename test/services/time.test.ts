import { afterEach, expect, test, vi } from "vitest";
import { formatDuration, formatTime, parseTime } from "../../src/core/time.ts";

const NOW = Date.parse("2027-01-02T12:00:00Z");
const read = (text, bare = undefined) => formatTime(parseTime(text, NOW, bare));
afterEach(() => vi.unstubAllEnvs());

test.each([
  ...["2h", "-2h", "now-2h", "NOW - 2H", " 2 hours ago\r\n", "1h60m", "120min", "7200s", "\ufeff2h"],
  ...["1798884000", "1798884000.0", "1798884000000", "1798884000000000", "1798884000000000000"],
  ...[
    "2027-01-02T10:00:00Z",
    "2027-01-02t10:00z",
    "2027-01-02 11:00:00 +01:00",
    "2027-1-2 04:30-0530",
    "2027/01/02 10:00 UTC",
  ],
  ...["Sat, 02 Jan 2027 10:00:00 GMT", "January 2, 2027 10:00 UTC", "2027-01-02T10:00:00.000000001Z"],
])("%j is ten o'clock", (text) => expect(read(text)).toBe("2027-01-02T10:00:00Z"));

test("the future needs a sign, or a field that looks ahead", () => {
  expect([read("now+2h"), read("+2h"), read("in 2 hours"), read("2h", "ahead")]).toEqual(
    Array(4).fill("2027-01-02T14:00:00Z"),
  );
  expect(read("-2h", "ahead")).toBe("2027-01-02T10:00:00Z");
});

test.each([
  ["01/02/2027", "which is the day"],
  ["2.1.2027", "which is the day"],
  ["20270102", "could be a date"],
  ["30", "could be a date"],
  ["now-1M", "minutes or months"],
  ["2027-02-30", "that exists"],
  ["2027-01-02 10:00 CST", "time zone"],
  ["2027-01-02 10:00 pm", "24-hour"],
  ["now-1d/d", "not a time"],
  ["99999y", "not a time"],
  ["", "not a time"],
])("%j gets a message", (text, words) => expect(() => read(text)).toThrow(words));

test("a time of day with no zone is read only where local time is UTC", () => {
  vi.stubEnv("TZ", "UTC");
  expect(read("2027-01-02 10:00")).toBe("2027-01-02T10:00:00Z");
  vi.stubEnv("TZ", "Asia/Tokyo");
  expect(() => read("2027-01-02 10:00")).toThrow("time zone");
  expect(read("2027-01-02")).toBe("2027-01-02T00:00:00Z");
});

test("durations are worded by their two largest units", () => {
  expect([0, 500, 90_000, 93_784_000].map(formatDuration)).toEqual(["0s", "500ms", "1m30s", "1d2h"]);
});
