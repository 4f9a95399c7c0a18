// Performs the core's timer effects.
import { setBackgroundTimeout, type TimerHandle } from '../timeout.js';
import type { Dispatcher, Effect } from './dispatcher.js';

export interface Timers {
  /** Replaces any timer of the same kind and conversation. */
  scheduleTimer(effect: Effect<'setTimer'>): void;
  cancelTimers(): void;
}

export function createTimers(dispatcher: Dispatcher): Timers {
  const handles = new Map<string, TimerHandle>();
  return {
    scheduleTimer({ conversation, timer, afterMs }) {
      const name = timer + conversation;
      const handleTimer = dispatcher.bindToMachine<void>(() => {
        handles.delete(name);
        return { type: 'timerFired', conversation, timer, nowMs: Date.now() };
      });
      clearTimeout(handles.get(name));
      // Only a timer that leads to a request keeps a Node process running.
      const startTimer = timer === 'flush' || timer === 'command' ? setBackgroundTimeout : setTimeout;
      if (afterMs) handles.set(name, startTimer(handleTimer, afterMs));
      else queueMicrotask(handleTimer);
    },

    cancelTimers() {
      for (const handle of handles.values()) clearTimeout(handle);
      handles.clear();
    },
  };
}
