import { CircleAlert, type IconNode } from "lucide";
import type { ComponentChildren, VNode } from "preact";
import { shown } from "../lib/format.ts";
import { Icon, Spinner } from "./icon.tsx";

export function Empty({
  icon,
  title,
  children,
}: {
  icon: IconNode;
  title: string;
  children?: ComponentChildren;
}): VNode {
  return (
    <div class="empty">
      <Icon of={icon} />
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}

export function Loading({ children = "Loading" }: { children?: string }): VNode {
  return (
    <div class="loading" role="status">
      <Spinner /> {children}
    </div>
  );
}

/** A failure, when there is one. */
export function Problem({ error, retry }: { error: string | undefined; retry?: () => void }): VNode | null {
  if (!error) return null;
  return (
    <div class="notice bad" role="alert">
      <Icon of={CircleAlert} />
      <span>{shown(error)}</span>
      {retry && (
        <button type="button" class="button small" onClick={retry}>
          Try again
        </button>
      )}
    </div>
  );
}
