import { useEffect, useState } from "preact/hooks";

/** The time, afresh at an interval. */
export function useNow(everyMs: number): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return now;
}

/** Text that survives a reload of this tab. */
export function useKept(name: string): [string, (text: string) => void] {
  const key = `opsbelt.${name}`;
  const [text, setText] = useState(() => sessionStorage.getItem(key) ?? "");
  function keep(next: string): void {
    setText(next);
    if (next) sessionStorage.setItem(key, next);
    else sessionStorage.removeItem(key);
  }
  return [text, keep];
}

/** A value once it has stopped changing, so that a search does not run for every key. */
export function useSettled<Value>(value: Value): Value {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), 250);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}

/** The page's address after the `#`, as its parts: `#/chat/ID` is `["chat", "ID"]`. */
export function useRoute(): string[] {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const update = (): void => setHash(location.hash);
    addEventListener("hashchange", update);
    return () => removeEventListener("hashchange", update);
  }, []);
  return hash.match(/^#\/(\w+)(?:\/(\w+))?$/)?.slice(1) ?? [];
}
