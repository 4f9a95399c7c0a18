export type TimerHandle = ReturnType<typeof setTimeout>;

/** Like `setTimeout`, but the timer does not keep a Node process running. */
export function setBackgroundTimeout(callback: () => void, delayMs: number): TimerHandle {
  const handle = setTimeout(callback, delayMs);
  (handle as { unref?(): void }).unref?.();
  return handle;
}
