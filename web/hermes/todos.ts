// Sets the page's task list from the view.
import type { View } from 'turnkeep';
import type { Adapter } from './adapter.ts';
import { callPage, getPatcher } from './page.ts';

export function patchTodos(adapter: Adapter): void {
  let paintedTodos: View['todos'] | undefined;
  getPatcher('transcript').wrap('_hydrateTodosFromSession', (original) => (session) => {
    paintedTodos = adapter.pane.chat.view.todos;
    // Of two lists, the page takes the one with the later `ts`.
    original(session && { ...session, todo_state: { todos: paintedTodos, ts: Number.MAX_SAFE_INTEGER } });
  });
  adapter.painters.push(({ todos }, { session }) => {
    if (session && todos !== paintedTodos) callPage('_hydrateTodosFromSession', session);
  });
}
