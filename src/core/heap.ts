let mayTune = false;

/** V8's flags hold for the whole process, so the library leaves them to the program that imports it. */
export function ownHeap(): void {
  mayTune = true;
}

/**
 * On a large machine V8 lets garbage grow to several times the live heap, and a larger process is also slower to fork.
 * This waits for work that needs it, since V8 refuses saved bytecode once a flag has changed.
 */
export function keepHeapSmall(): void {
  if (!mayTune) return;
  mayTune = false;
  const { setFlagsFromString } = process.getBuiltinModule("node:v8");
  setFlagsFromString("--semi-space-growth-factor=1");
  setFlagsFromString("--heap-growing-percent=30");
}
