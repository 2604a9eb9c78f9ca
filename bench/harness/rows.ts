import { table } from "../../src/core/text.ts";

export type Target =
  /** The peer's figure is at least this many times ours. "Within 5%" is `1 / 1.05`. */
  | { times: number }
  /** Ours is at most this much above the peer's. */
  | { overBy: number }
  | { atMost: number };

export interface Row {
  work: string;
  /** Of both figures. Default `ms`. */
  unit?: string;
  ours: number;
  /** A cost, such as time, memory or tokens: the ratio shown is the peer's over ours. */
  peer?: { name: string; value: number };
  target?: Target;
  /** What a reader must know to judge the row. */
  note?: string;
}

/** The default export of a file in `suites/`. */
export type Suite = (report: (row: Row) => void) => Promise<void>;

export function formatRows(rows: Row[]): string {
  const cells = rows.map((row) => {
    const { work, unit = "ms", ours, peer, target } = row;
    const [wanted, met] = target ? judge(row, target) : ["", undefined];
    return [
      work,
      `${figure(ours)} ${unit}`,
      peer ? `${peer.name} ${figure(peer.value)} ${unit}` : "",
      peer ? `${figure(peer.value / ours)}x` : "",
      wanted,
      met === undefined ? "" : met ? "met" : "MISSED",
    ];
  });
  const notes = rows.flatMap(({ work, note }) => (note ? `${work}: ${note}` : []));
  return [table([["Work", "Ours", "Peer", "Ratio", "Target"], ...cells]), ...notes].join("\n");
}

/** A target that needs a peer's figure is missed without one. */
function judge({ ours, peer, unit = "ms" }: Row, target: Target): [string, boolean] {
  const theirs = peer?.value ?? Number.NaN;
  if ("times" in target) return [`${figure(target.times)}x`, theirs / ours >= target.times];
  if ("overBy" in target) return [`at most ${figure(target.overBy)} ${unit} over`, ours - theirs <= target.overBy];
  return [`at most ${figure(target.atMost)} ${unit}`, ours <= target.atMost];
}

function figure(value: number): string {
  return value.toLocaleString(
    "en",
    Math.abs(value) < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 },
  );
}
