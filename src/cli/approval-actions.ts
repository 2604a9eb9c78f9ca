import type { Command } from "commander";
import { OpsbeltError } from "../core/errors.ts";
import { clip, table } from "../core/text.ts";
import { describeTarget } from "../runtime/action.ts";
import { GrantStore } from "../runtime/approvals/grants.ts";
import { ApprovalStore } from "../runtime/approvals/store.ts";
import { settingsFor, stopSignal } from "./context.ts";
import { EXIT } from "./exit-status.ts";
import { cell, print, printJson, warn } from "./print.ts";
import { terminalApprover } from "./terminal.ts";

export async function list(command: Command, json: boolean | undefined): Promise<void> {
  const settings = await settingsFor(command);
  const [pending, grants] = [new ApprovalStore(settings).pending(), new GrantStore(settings).list()];
  if (json) return printJson({ pending, grants });

  const requestRows = pending.map(({ id, risk, expires, caller, target, action }) =>
    [id, risk, timeLeft(expires), caller, clip(describeTarget(target), 60), action].map(cell),
  );
  const grantRows = grants.map(({ id, expires, caller, by, covers }) =>
    [id, timeLeft(expires), caller, by, covers].map(cell),
  );
  print(
    pending.length === 0
      ? "No call is waiting for approval."
      : `${table([["PENDING", "RISK", "LEFT", "CALLER", "TARGET", "ACTION"], ...requestRows])}\nAnswer with: opsbelt approve ID, or opsbelt reject ID`,
  );
  if (grants.length > 0)
    print(`\n${table([["GRANT", "LEFT", "CALLER", "BY", "COVERS"], ...grantRows])}\nEnd one with: opsbelt revoke ID`);
}

export async function approve(command: Command, id: string): Promise<void> {
  const settings = await settingsFor(command);
  const approver = process.stdin.isTTY ? terminalApprover(settings) : undefined;
  process.exitCode = EXIT.denied;
  if (!approver) return warn("opsbelt: approve needs a terminal, so that only a person can answer. Run it in one.");

  const store = new ApprovalStore(settings);
  const reply = await approver(store.open(id), stopSignal());
  if (reply.verdict !== "approved" && reply.verdict !== "declined")
    return print(`No answer given. ${id} is still pending.`);
  store.answer(id, reply);
  if (reply.verdict === "declined") return print(`Declined ${id}.`);
  print(`Approved ${id}. It runs once: now if its caller is waiting, else when the caller repeats the call.`);
  process.exitCode = EXIT.ok;
}

export async function reject(command: Command, id: string, note: string | undefined): Promise<void> {
  const settings = await settingsFor(command);
  if (id.startsWith("grant_")) {
    if (new GrantStore(settings).revoke(id)) return print(`Revoked ${id}.`);
    throw new OpsbeltError("invalid", `There is no grant ${id}. "opsbelt approvals" lists them.`);
  }
  new ApprovalStore(settings).answer(id, { verdict: "declined", by: `${settings.user} with opsbelt reject`, note });
  print(`Declined ${id}.`);
}

function timeLeft(expires: string): string {
  return `${Math.ceil((Date.parse(expires) - Date.now()) / 60_000)} min`;
}
