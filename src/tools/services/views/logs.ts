import { type Labels, pairs, sharedFields, type View } from "./view.ts";

export interface LogLine {
  time: string;
  message: string;
  labels: Labels;
}

/** A line for each entry, in the order given. When they are too many, the runtime's digest folds them. */
export function viewLogs(heading: string, logs: LogLine[]): View {
  const shared = sharedFields(
    [...new Set(logs.map(({ labels }) => labels)), logs[1]?.labels].filter((each) => each !== undefined),
  );
  const lines = logs.map(({ time, message, labels }) => {
    const own = pairs(labels, shared);
    // Further lines are indented, so that an entry cannot pose as another one, or as a marker.
    return `${time} ${message.trimEnd().replace(/\r?\n|\r/g, "\n  ")}${own && ` {${own}}`}`;
  });
  const common = pairs(shared);
  return { text: [`${heading}${common && `, all with {${common}}`}:`, ...lines].join("\n"), data: { logs } };
}
