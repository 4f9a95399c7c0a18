import type { Engine } from './engine/engine.js';
import { takeTicket } from './handles/ticket.js';

/** Replaces the machine with one built from the cached records and from what the mirrors show. */
export function recoverMachine(engine: Engine): void {
  const { visibleMirror, mirrorsById } = engine.mirrors;
  const snapshots = [...mirrorsById.values()].map(
    (mirror) => [mirror, mirror.view, mirror.stored.rows] as const,
  );
  engine.resetMachine(() => {
    engine.records.restoreProfile();
    for (const [{ id: conversation, draftFiles }, view, storedRows] of snapshots) {
      engine.step({ type: 'edit', conversation, text: view.draft.text }, view.draft);
      for (const file of draftFiles) if (file.id) engine.step({ type: 'attach', conversation, file });
      const { history } = view;
      // A cursor leads to the rows above all that are loaded, and not only above the window.
      let offset = storedRows.length;
      while ((history.olderCursor || offset > history.offset) && storedRows[offset - 1]) offset--;
      const rows = storedRows.slice(offset).map((row) => row?.message);
      if (history.loaded) takeTicket(engine, conversation, 'page').commit({ ...history, rows, offset });
    }
    if (visibleMirror) engine.openConversation(visibleMirror.id);
  });
}
