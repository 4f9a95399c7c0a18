import type { JSX } from 'preact';
import type { Chat } from 'turnkeep';
import { rename, reportFailure } from './actions.ts';
import { Download } from './Download.tsx';
import { Editable } from './Editable.tsx';
import { activeFaults } from './faults.ts';
import { useStore } from './hooks.ts';

export type Panel = 'artifacts' | 'faults' | undefined;

interface Props {
  chat: Chat;
  title: string;
  readOnly: boolean;
  panel: Panel;
  setPanel(panel: Panel): void;
  jumpTo(index: number): void;
}

export function Header({ chat, title, readOnly, panel, setPanel, jumpTo }: Props): JSX.Element {
  const faultCount = Object.keys(useStore(activeFaults)).length;
  const getToggleProps = (name: Panel): object => ({
    'aria-expanded': panel === name,
    onClick: () => setPanel(panel === name ? undefined : name),
  });
  return (
    <header>
      <div class="heading">
        <button type="button" class="menu outlined" popovertarget="sidebar">
          Chats
        </button>
        <Editable
          key={chat}
          text={title}
          action="Rename"
          disabled={!chat.id || readOnly}
          onSave={(text) => reportFailure('Rename', rename(chat, text))}
        >
          <h1>{title}</h1>
        </Editable>
      </div>
      <div class="tools">
        <button type="button" disabled={!chat.id} onClick={() => jumpTo(0)}>
          Jump to start
        </button>
        <Download chat={chat} title={title} />
        <button type="button" {...getToggleProps('artifacts')}>
          Artifacts
        </button>
        <button type="button" {...getToggleProps('faults')}>
          Try to break it {faultCount > 0 && <span class="badge warn">{faultCount} on</span>}
        </button>
      </div>
    </header>
  );
}
