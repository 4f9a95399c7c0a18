import type { JSX } from 'preact';
import { type Chat, textOf } from 'turnkeep';
import { useView } from './hooks.ts';

/** The agent's task list. */
export function Todos({ chat }: { chat: Chat }): JSX.Element | null {
  const todos = useView(chat, (view) => view.todos);
  if (!todos.length) return null;
  const doneCount = todos.filter((todo) => todo?.status === 'completed').length;
  return (
    <details class="todos" open>
      <summary>
        Tasks: {doneCount} of {todos.length} done
      </summary>
      <ul aria-label="Tasks">
        {todos.map((todo, key) => (
          <li key={key}>
            <span>{textOf(todo?.content)}</span>{' '}
            <span class="badge">{textOf(todo?.status).replace('_', ' ')}</span>
          </li>
        ))}
      </ul>
    </details>
  );
}
