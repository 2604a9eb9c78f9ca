import { type IconNode, LoaderCircle } from "lucide";
import { h, type VNode } from "preact";

export function Icon({ of, class: name = "" }: { of: IconNode; class?: string }): VNode {
  return (
    <svg class={`icon ${name}`} viewBox="0 0 24 24" aria-hidden="true">
      {of.map(([tag, attributes]) => h(tag, attributes))}
    </svg>
  );
}

export function Spinner(): VNode {
  return <Icon of={LoaderCircle} class="spinning" />;
}

export function IconButton({ of, label, onClick }: { of: IconNode; label: string; onClick(): void }): VNode {
  return (
    <button type="button" class="icon-button" aria-label={label} title={label} onClick={onClick}>
      <Icon of={of} />
    </button>
  );
}
