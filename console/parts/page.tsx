import { Search } from "lucide";
import type { ComponentChildren, VNode } from "preact";
import { shown } from "../lib/format.ts";
import { Icon } from "./icon.tsx";

interface Titled {
  title: string;
  hint?: string | undefined;
  actions?: ComponentChildren;
  children: ComponentChildren;
}

export function Page({ title, hint, actions, children }: Titled): VNode {
  return (
    <div class="scroller">
      <div class="page">
        <header class="heading">
          <div>
            <h1>{title}</h1>
            <p>{hint}</p>
          </div>
          {actions}
        </header>
        {children}
      </div>
    </div>
  );
}

export function Section({ title, hint, actions, children }: Titled): VNode {
  return (
    <section aria-label={title}>
      <header class="heading">
        <div>
          <h2>{title}</h2>
          {hint && <p>{hint}</p>}
        </div>
        {actions}
      </header>
      {children}
    </section>
  );
}

export function SearchField({
  label,
  value,
  onInput,
}: {
  label: string;
  value: string;
  onInput(text: string): void;
}): VNode {
  return (
    <label class="search">
      <Icon of={Search} />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        value={value}
        spellcheck={false}
        onInput={(event) => onInput(event.currentTarget.value)}
      />
    </label>
  );
}

/** Names and values. One without a value is left out. */
export function Facts({ of }: { of: Record<string, string | undefined> }): VNode {
  return (
    <dl class="facts">
      {Object.entries(of).flatMap(([name, value]) =>
        value ? [<dt key={name}>{name}</dt>, <dd key={`${name}=`}>{shown(value)}</dd>] : [],
      )}
    </dl>
  );
}
