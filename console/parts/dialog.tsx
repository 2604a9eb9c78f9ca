import { X } from "lucide";
import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { IconButton } from "./icon.tsx";

interface Props {
  title: string;
  wide?: boolean;
  onClose(): void;
  children: ComponentChildren;
}

/** A modal dialog, open for as long as it is drawn. The browser keeps the focus inside, and Escape closes it. */
export function Dialog({ title, wide, onClose, children }: Props): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const opener = document.activeElement;
    dialog.current?.showModal();
    // Not a button, so that a key meant for something else presses nothing.
    (dialog.current?.querySelector<HTMLElement>("[type=search]") ?? dialog.current)?.focus();
    return () => {
      dialog.current?.close();
      if (opener instanceof HTMLElement) opener.focus();
    };
  }, []);
  return (
    <dialog ref={dialog} class={wide ? "wide" : ""} aria-label={title} tabIndex={-1} onClose={onClose}>
      <header>
        <h2>{title}</h2>
        <IconButton of={X} label="Close" onClick={onClose} />
      </header>
      {children}
    </dialog>
  );
}
