import type { VNode } from "preact";
import { useShared } from "../lib/context.ts";
import { shown } from "../lib/format.ts";
import { CheckUp } from "../status/check-up.tsx";

const PROMISES = {
  balanced: "Reads run at once. Risky changes wait for your approval, and catastrophes are refused.",
  strict: "Changes wait for your approval, and catastrophes are refused.",
  readonly: "The mode is readonly: the agent can look, and changes are refused.",
};

export function Welcome({ onPick }: { onPick(question: string): void }): VNode {
  const { about } = useShared();
  if (!about.model.configured) {
    return (
      <div class="welcome">
        <h1>Chat needs a model</h1>
        <p class="muted">
          Approvals, the audit and host check-ups work without one. Restart opsbelt serve once it is set.
        </p>
        <pre class="code">{shown(about.model.problem)}</pre>
        {about.canCheckUp && <CheckUp label="Check this machine" />}
      </div>
    );
  }
  const host = about.hosts[0] ?? "this machine";
  const questions = [
    `Check ${host} and tell me what needs attention.`,
    `What is using the disk space on ${host}?`,
    `Were there errors on ${host} in the past hour?`,
  ];
  function pick(question: string): void {
    onPick(question);
    document.querySelector("textarea")?.focus();
  }
  return (
    <div class="welcome">
      <img src="icon.svg" alt="" width="40" height="40" />
      <h1>What needs looking into?</h1>
      <p class="muted">{PROMISES[about.mode]}</p>
      <div class="suggestions">
        {questions.map((question) => (
          <button key={question} type="button" class="card" onClick={() => pick(question)}>
            {question}
          </button>
        ))}
      </div>
    </div>
  );
}
