import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { counted } from "../../src/core/text.ts";
import type { HostRow } from "../../src/web/api/types.ts";
import { sentence, shown } from "../lib/format.ts";

const FIRST_ROWS = 8;

/** One row a host, with the failures first. */
export function Fleet({ hosts }: { hosts: HostRow[] }): VNode {
  const [all, setAll] = useState(false);
  const failed = hosts.filter(({ status }) => status !== "ok");
  const rows = [...failed, ...hosts.filter(({ status }) => status === "ok")];
  return (
    <div class="fleet">
      <table>
        <thead>
          <tr>
            <th>Host</th>
            <th>Result</th>
            <th>Output</th>
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, all ? undefined : FIRST_ROWS).map(({ host, status, exit_code, output }) => (
            <tr key={host}>
              <th scope="row">{shown(host)}</th>
              <td>
                <span class={`state ${status === "ok" ? "good" : exit_code ? "high" : "bad"}`}>
                  {status === "ok" ? "Done" : exit_code ? `Exit ${exit_code}` : sentence(shown(status))}
                </span>
              </td>
              <td>
                <pre>{shown(output)}</pre>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length > FIRST_ROWS && (
        <div class="card-foot">
          <span class="muted">
            {counted(rows.length, "host")}, {failed.length} failed
          </span>
          <button type="button" class="button small" onClick={() => setAll(!all)}>
            {all ? "Show fewer" : "Show all"}
          </button>
        </div>
      )}
    </div>
  );
}
