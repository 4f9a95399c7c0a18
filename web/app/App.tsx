import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Core } from 'turnkeep';
import type { Connection } from '../wire/index.ts';
import { Artifacts } from './Artifacts.tsx';
import { Composer } from './Composer.tsx';
import { watchCommands } from './commands.ts';
import { FaultPanel } from './FaultPanel.tsx';
import { Header, type Panel } from './Header.tsx';
import { useView } from './hooks.ts';
import { Interactions } from './Interactions.tsx';
import { Outbox } from './Outbox.tsx';
import { useOpenChat } from './route.ts';
import { Sidebar } from './Sidebar.tsx';
import { refreshSessions, useSessionSummary } from './sessions.ts';
import { Todos } from './Todos.tsx';
import { type Jump, Transcript } from './Transcript.tsx';

export function App({ core, connection }: { core: Core; connection: Connection }): JSX.Element {
  const chat = useOpenChat(core);
  const summary = useSessionSummary(chat);
  const streamId = useView(chat, (view) => view.live?.streamId);
  const isWaiting = useView(chat, (view) => view.interactions.length > 0);
  const [panel, setPanel] = useState<Panel>();
  const [jump, setJump] = useState<Jump>();
  const title = summary?.title ?? (chat.id ? 'Conversation' : 'New chat');
  const readOnly = !!summary?.read_only;

  // Titles, order and indicators change when a turn starts, waits for the user or ends.
  useEffect(() => void refreshSessions(), [chat.id, streamId, isWaiting]);
  useEffect(() => watchCommands(chat), [chat]);
  useEffect(() => setJump(undefined), [chat]);
  useEffect(() => {
    document.title = `${title} · Turnkeep`;
  }, [title]);

  const jumpTo = (index: number): void => {
    if (index < chat.view.history.offset) chat.load('start');
    setJump({ chat, index });
  };

  return (
    <>
      <Sidebar core={core} connection={connection} openSession={summary} />
      <main>
        <Header {...{ chat, title, readOnly, panel, setPanel, jumpTo }} />
        {panel === 'artifacts' && <Artifacts key={chat} chat={chat} jumpTo={jumpTo} />}
        {panel === 'faults' && <FaultPanel />}
        <Transcript chat={chat} readOnly={readOnly} jump={jump?.chat === chat ? jump : undefined} />
        <div class="dock">
          <Todos chat={chat} />
          <Interactions chat={chat} />
          <Outbox chat={chat} />
          <Composer chat={chat} readOnly={readOnly} onSend={() => setJump({ chat, index: Infinity })} />
        </div>
      </main>
    </>
  );
}
