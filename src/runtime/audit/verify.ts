import { createReadStream, existsSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { namesIn } from "../../core/state-files.ts";
import { type AuditPaths, auditPaths, CHAIN_SUFFIX, hashOf, unsealLine } from "./layout.ts";

export interface Verification {
  records: number;
  chains: number;
  problems: string[];
}

const CHAIN_NAME = /^\d{8}T\d{6}Z-\d+-[0-9a-f]{8}$/;

/** Finds records that were edited, inserted, reordered or removed, and chains that were deleted. */
export async function verifyAudit(stateDir: string): Promise<Verification> {
  const paths = auditPaths(stateDir);
  const present = namesIn(paths.folder).flatMap((file) =>
    file.endsWith(CHAIN_SUFFIX) ? file.slice(0, -CHAIN_SUFFIX.length) : [],
  );
  const registered = new Set(
    textOf(paths.register)
      .split("\n")
      .filter((line) => CHAIN_NAME.test(line)),
  );
  const names = [...new Set([...registered, ...present])].sort();

  const verification: Verification = { records: 0, chains: names.length, problems: [] };
  for (const name of names) {
    const { records, problem } = await verifyChain(paths, name);
    verification.records += records;
    const unregistered = records > 0 && !registered.has(name) ? "is not in the register" : undefined;
    if (problem ?? unregistered) verification.problems.push(`${paths.chain(name)}: ${problem ?? unregistered}`);
  }
  return verification;
}

async function verifyChain(paths: AuditPaths, name: string): Promise<{ records: number; problem?: string }> {
  if (!existsSync(paths.chain(name))) return { records: 0, problem: "the whole file is missing" };
  // The head is read first: a live process may add records, and never takes any away.
  const head = /^(\d+) ?(\w*)\n/.exec(textOf(paths.head(name)));
  if (!head) return { records: 0, problem: "its head file is missing or damaged" };
  const promised = Number(head[1]);

  let [records, previous, cutShort] = [0, name, false];
  for await (const line of createInterface({ input: createReadStream(paths.chain(name)) })) {
    const sealed = unsealLine(line);
    // A crash or a full disk can leave half a line, but only as the last, and past what the head promises.
    if (!sealed && records >= promised && !cutShort) {
      cutShort = true;
      continue;
    }
    const number = records + 1;
    if (
      cutShort ||
      !sealed ||
      sealed.hash !== hashOf(previous, sealed.body) ||
      (number === promised && sealed.hash !== head[2])
    ) {
      const seq = Number(/"seq":(\d+)/.exec(line)?.[1] ?? number);
      const what =
        seq > number ? `record ${number} is missing or was moved` : `record ${number} was edited or inserted`;
      return { records, problem: `line ${number}: ${what}` };
    }
    [records, previous] = [number, sealed.hash];
  }
  if (records >= promised) return { records };
  return { records, problem: `records ${records + 1} to ${promised} are missing from its end` };
}

function textOf(file: string): string {
  return existsSync(file) ? readFileSync(file, "utf8") : "";
}
