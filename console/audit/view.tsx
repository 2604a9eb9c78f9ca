import { CircleCheck, RefreshCw, ScrollText } from "lucide";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { counted } from "../../src/core/text.ts";
import type { AuditRecord } from "../../src/runtime/audit/record.ts";
import type { Verification } from "../../src/runtime/audit/verify.ts";
import { api, type Query } from "../lib/api.ts";
import { useKept, useNow, useSettled } from "../lib/hooks.ts";
import { useAction, useLoad } from "../lib/requests.ts";
import { Icon, IconButton, Spinner } from "../parts/icon.tsx";
import { Page, SearchField } from "../parts/page.tsx";
import { Empty, Loading, Problem } from "../parts/states.tsx";
import { RecordRow } from "./record.tsx";

const PAGE = 50;
const LIVE_MS = 3_000;
const LEVELS = { low: "Low and above", medium: "Medium and above", high: "High and above", critical: "Critical" };
const DECISIONS = {
  allow: "Allowed",
  ask: "Asked",
  deny: "Refused",
  invalid: "Not understood",
  undecided: "Undecided",
};
const HOURS = { 1: "Past hour", 24: "Past day", 168: "Past week" };

export function AuditView(): VNode {
  const [typed, setTyped] = useKept("audit.search");
  const [risk, setRisk] = useKept("audit.risk");
  const [decision, setDecision] = useKept("audit.decision");
  const [hours, setHours] = useKept("audit.hours");
  const [round, setRound] = useState(0);
  const grep = useSettled(typed.trim());
  const filter = { grep, risk, decision, since: hours && Date.now() - Number(hours) * 3_600_000 };

  const [verification, setVerification] = useState<Verification>();
  const verify = useAction(async () => setVerification(await api<Verification>("audit/verification")));
  const actions = (
    <button type="button" class="button" disabled={verify.busy} onClick={verify.run}>
      {verify.busy && <Spinner />} Verify
    </button>
  );
  return (
    <Page title="Audit" hint="Every call, whether it ran or not. The newest come first." actions={actions}>
      <Problem error={verify.error} />
      {verification && <Verdict {...verification} />}
      <div class="toolbar">
        <SearchField label="Search commands, hosts and callers" value={typed} onInput={setTyped} />
        <Choice any="Any level" options={LEVELS} value={risk} onChange={setRisk} />
        <Choice any="Any decision" options={DECISIONS} value={decision} onChange={setDecision} />
        <Choice any="Any time" options={HOURS} value={hours} onChange={setHours} />
        <IconButton of={RefreshCw} label="Refresh" onClick={() => setRound(round + 1)} />
      </div>
      <Records key={[grep, risk, decision, hours, round].join()} filter={filter} />
    </Page>
  );
}

function Records({ filter }: { filter: Query }): VNode {
  const [earlier, setEarlier] = useState<AuditRecord[]>([]);
  // A page starts at the millisecond at which the last one ended, so it brings that moment's records again.
  const last = earlier.at(-1)?.time;
  const limit = PAGE + earlier.filter(({ time }) => time === last).length;
  const query = { ...filter, limit, until: last && Date.parse(last) };
  // The newest page is cheap, so it stays live. A filter may have to read every record.
  const isFiltered = Object.values(filter).some(Boolean);
  const now = useNow(LIVE_MS);
  const isLive = !isFiltered && !last;
  const page = useLoad((signal) => api<AuditRecord[]>("audit", { query, signal }), [earlier, isLive && now]);
  const loading = page.loading && !(isLive && page.value);
  const records = [...new Map([...earlier, ...(page.value ?? [])].map((record) => [record.call_id, record])).values()];

  return (
    <>
      {(records.length > 0 || !page.error) && (
        <div class="card rows audit">
          {records.length > 0 && (
            <div class="columns" aria-hidden="true">
              {["Time", "Level", "Action", "Caller", "Outcome"].map((name) => (
                <span key={name}>{name}</span>
              ))}
            </div>
          )}
          {records.map((record) => (
            <RecordRow key={record.call_id} record={record} />
          ))}
          {loading && <Loading />}
          {!loading && records.length === 0 && (
            <Empty icon={ScrollText} title={isFiltered ? "No calls match" : "No calls yet"}>
              {isFiltered ? "Try other words, or wider filters." : "Each tool call leaves a record here."}
            </Empty>
          )}
        </div>
      )}
      <Problem error={page.error} retry={page.reload} />
      {!loading && page.value?.length === limit && (
        <button type="button" class="button more" onClick={() => setEarlier(records)}>
          Show older
        </button>
      )}
    </>
  );
}

function Verdict({ records, chains, problems }: Verification): VNode {
  if (problems.length > 0) return <Problem error={`The audit has been changed:\n${problems.join("\n")}`} />;
  return (
    <div class="notice good" role="status">
      <Icon of={CircleCheck} />
      <span>
        The audit is intact: {counted(records, "record")} in {counted(chains, "chain")}.
      </span>
    </div>
  );
}

interface ChoiceProps {
  any: string;
  options: Record<string, string>;
  value: string;
  onChange(value: string): void;
}

function Choice({ any, options, value, onChange }: ChoiceProps): VNode {
  return (
    <select
      aria-label={any.replace("Any", "Filter by")}
      value={value}
      onChange={(event) => onChange(event.currentTarget.value)}
    >
      <option value="">{any}</option>
      {Object.entries(options).map(([option, label]) => (
        <option key={option} value={option}>
          {label}
        </option>
      ))}
    </select>
  );
}
