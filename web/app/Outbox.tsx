import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Chat, View, Waiting } from 'turnkeep';
import { ignoreRepeatedClick } from '../ui/clicks.ts';
import { createUnsent } from '../ui/unsent.ts';
import { KeptEditable } from './Editable.tsx';
import { useFocusRetention } from './focus.ts';
import { useView } from './hooks.ts';

const WAIT_MESSAGES: Record<View['waitReason'], string> = {
  '': '',
  offline: 'You are offline. Messages wait here until the server is back.',
  interrupted: 'The server is recovering from an interrupted answer. Messages wait here until it is ready.',
  retrying: 'The server has not confirmed your message. It is being sent again, and will run once.',
  rewrite: 'The conversation is being changed. Messages wait here until that is done.',
};

const getStatusMessage = ({ waitReason, live, rewrite, queue, inputs }: View): string =>
  WAIT_MESSAGES[waitReason] ||
  (rewrite && 'The conversation is being copied.') ||
  (inputs.some(({ target }) => target === queue[0]?.id) &&
    'The queue waits until you have saved your edit.') ||
  (live?.reconnecting ? 'The connection to this answer was lost. Reconnecting…' : '');

interface QueuedMessageProps {
  chat: Chat;
  message: Waiting;
  index: number;
}

function QueuedMessage({ chat, message, index }: QueuedMessageProps): JSX.Element {
  const { outbox } = chat;
  const { id, text, files, missing } = message;
  return (
    <li>
      <KeptEditable
        chat={chat}
        target={id}
        text={text}
        action="Edit"
        onSave={(editedText) => outbox.edit(id, editedText)}
      >
        <div>
          <p>{text}</p>
          <small>{[...files.map((file) => file.name), ...missing].join(', ')}</small>
        </div>
      </KeptEditable>
      <button
        type="button"
        class="small"
        disabled={!index}
        onClick={ignoreRepeatedClick(() => outbox.move(id, index - 1))}
      >
        Move up
      </button>
      <button type="button" class="small" onClick={ignoreRepeatedClick(() => outbox.sendNow(id))}>
        Send now
      </button>
      <button type="button" class="small" onClick={ignoreRepeatedClick(() => outbox.discard(id))}>
        Remove
      </button>
    </li>
  );
}

/** The messages that have not reached the server, and the reason that they wait. */
export function Outbox({ chat }: { chat: Chat }): JSX.Element {
  const queue = useView(chat, (view) => view.queue);
  const unsentItems = useView(chat, (view) => view.unsent);
  const statusMessage = useView(chat, getStatusMessage);
  const isPaused = queue.some((message) => message.paused);

  const [unsentList] = useState(createUnsent);
  const unsentContainer = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => unsentContainer.current?.append(unsentList.element), [unsentList]);
  useLayoutEffect(() => unsentList.show(chat), [unsentList, chat, unsentItems]);
  const container = useRef<HTMLDivElement>(null);
  useFocusRetention(container);

  return (
    <div ref={container}>
      <div role="status">{statusMessage && <p class="status-message">{statusMessage}</p>}</div>
      <div ref={unsentContainer} />
      {queue.length > 0 && (
        <section class="queue" aria-label="Queued messages">
          <strong>{isPaused ? 'Queue paused' : 'Queued'}</strong>{' '}
          {isPaused && (
            <button type="button" class="small outlined" onClick={chat.outbox.resume}>
              Resume
            </button>
          )}
          <ol>
            {queue.map((message, index) => (
              <QueuedMessage key={message.id} chat={chat} message={message} index={index} />
            ))}
          </ol>
        </section>
      )}
    </div>
  );
}
