// Marshals the parts of a result or a stream event that only a backend uses.
import type { Effect, EventPayload } from '../engine/dispatcher.js';
import type { CoreInternals } from '../handles/internals.js';
import type { CoreEvent } from '../module/schema.js';
import { commitPage } from './pages.js';

export function stepResult(
  { engine, validateInput }: CoreInternals,
  event: CoreEvent,
  payload: EventPayload,
): Effect<'answer'> | undefined {
  const { result = {} } = payload;
  for (const name of ['approvals', 'questions'] as const) {
    const list = result[name];
    validateInput(Array.isArray(list ?? []), `${name} must be an array`);
    const items = list?.map((item) => ({ id: item?.id, json: JSON.stringify(item) }));
    if (event.type === 'commit') event[name] = items && { items };
    else if (event.type === 'stream' && event.detail) event.detail[name] = items;
  }
  const { todos } = result;
  validateInput(Array.isArray(todos ?? []), 'todos must be an array');
  if (event.type === 'commit') {
    const { revision, keyScope, acceptedSends } = result;
    Object.assign(event, { todos: todos && JSON.stringify(todos), revision, keyScope, acceptedSends });
  } else if (event.type === 'stream' && event.kind === 'todos') event.text = JSON.stringify(todos);
  return event.type === 'commit' && event.page ? commitPage(engine, event, payload) : engine.step(event);
}
