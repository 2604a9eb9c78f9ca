import type { RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

const NEAR_END_PX = 60;

export interface Following {
  scroller: RefObject<HTMLDivElement | null>;
  resume(): void;
}

/** Keeps a scrolling box at its end as it grows, unless the person has scrolled up or opened something. */
export function useFollow(active: boolean): Following {
  const scroller = useRef<HTMLDivElement>(null);
  const follows = useRef(active);
  function toEnd(): void {
    if (follows.current) scroller.current?.scrollTo(0, scroller.current.scrollHeight);
  }
  useLayoutEffect(toEnd);
  useLayoutEffect(() => {
    const box = scroller.current;
    if (!box || !active) return;
    const look = (): void => {
      follows.current = box.scrollHeight - box.scrollTop - box.clientHeight < NEAR_END_PX;
    };
    box.addEventListener("scroll", look);
    box.addEventListener("click", () => requestAnimationFrame(look));
    // A phone's keyboard makes the box shorter.
    const observer = new ResizeObserver(toEnd);
    observer.observe(box);
    return () => observer.disconnect();
  }, [active]);
  function resume(): void {
    follows.current = true;
  }
  return { scroller, resume };
}
