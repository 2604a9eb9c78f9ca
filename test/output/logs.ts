/** A repeatable stream of numbers from 0 to 1. */
export function seeded(seed: number): () => number {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return state / 2 ** 32;
  };
}

export function linesOf(count: number, line: (index: number) => string): string {
  return `${Array.from({ length: count }, (_, index) => line(index)).join("\n")}\n`;
}

/** A different word for each number, with no digit in it. */
export function wordFor(number: number): string {
  return String(number + 1000).replace(/\d/g, (digit) => "gihokulmsy"[Number(digit)] ?? "");
}

function dice(random: () => number) {
  const upTo = (most: number): number => Math.floor(random() * most);
  const pick = (choices: string): string => choices.split("|")[upTo(choices.split("|").length)] ?? "";
  const two = (most: number): string => String(upTo(most)).padStart(2, "0");
  return { upTo, pick, time: `${two(24)}:${two(60)}:${two(60)}`, address: `10.${upTo(256)}.${upTo(256)}.${upTo(256)}` };
}

/** Mostly routine, with some warnings, errors and secrets. */
export function applicationLine(random: () => number): string {
  const { upTo, pick, time, address } = dice(random);
  const [user, thing] = [pick("ada|bo|cy|di|eve|flo|gus"), pick("orders|carts|items|users|stock|prices")];
  const roll = random();
  const message =
    roll < 0.6
      ? `INFO http: GET /api/${thing}/${upTo(1e6)} 200 in ${upTo(900)} ms for ${user} from ${address}`
      : roll < 0.85
        ? `DEBUG cache: ${pick("hit|miss")} for key ${thing}:${upTo(1e5)} on shard ${upTo(16)}`
        : roll < 0.95
          ? `INFO auth: session opened for user ${user} from ${address} port ${upTo(65_536)}`
          : roll < 0.98
            ? `WARN db: query on ${thing} took ${upTo(9_000)} ms, over the limit`
            : roll < 0.99
              ? `ERROR db: connection to ${address}:5432 refused`
              : `INFO sync: calling https://sync.example/${thing}?token=t${upTo(1e9)}x`;
  return `2026-03-01T${time}.${upTo(1_000)}Z web-${upTo(9)} ${message}`;
}

export function accessLine(random: () => number): string {
  const { upTo, pick, time, address } = dice(random);
  const request = `${pick("GET|GET|GET|POST|PUT")} /${pick("api|shop|static")}/${wordFor(upTo(3_000))}/${upTo(1e5)}`;
  const status = random() < 0.97 ? pick("200|200|200|204|304") : pick("404|404|403|500|502");
  const agent = pick("Mozilla/5.0 (X11; Linux x86_64) Gecko/20100101 Firefox/128.0|curl/8.5.0|kube-probe/1.30");
  return `${address} - - [01/Mar/2026:${time} +0000] "${request} HTTP/1.1" ${status} ${upTo(9e4)} "-" "${agent}"`;
}
