// What the engine's parts need of the engine, so that none of them imports it.
import type { Result } from '../api/result.js';
import type { CoreEffect, CoreEvent, TranscriptRow } from '../module/schema.js';

export type Effect<Type> = Extract<CoreEffect, { type: Type }>;

/** The JavaScript values of the current event, which its effects refer to and do not repeat. */
export interface EventPayload {
  /** The read's result or the stream's event. */
  result?: Result;
  rows?: readonly unknown[] | undefined;
  /** Marshals the row at this index of `rows` again. */
  marshalWholeRow?: (index: number) => TranscriptRow;
  /** Gets each effect in order, once any view change in it has been applied. */
  onEffect?: (effect: CoreEffect) => void;
  text?: string | undefined;
  message?: unknown;
}

export interface Dispatcher {
  /** Applies an event, performs its effects, and returns its answer. */
  step(event: CoreEvent, payload?: EventPayload): Effect<'answer'> | undefined;
  /** Returns a callback that steps the event from `createEvent`, unless the machine has been replaced by then. */
  bindToMachine<Value>(
    createEvent: (value: Value) => CoreEvent | undefined,
  ): (value: Value) => Effect<'answer'> | undefined;
}
