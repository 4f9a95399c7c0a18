/** @jsxImportSource react */
// A chat component. Give it a conversation of a connected core: <Chat chat={core.open('a1')} />
import { useSyncExternalStore } from 'react';
import { textOf } from 'turnkeep';

export function Chat({ chat }) {
  const { rows, draft, queue, busy } = useSyncExternalStore(chat.subscribe, () => chat.view);

  function handleSubmit(event) {
    event.preventDefault();
    chat.hold().submit();
  }

  return (
    <form onSubmit={handleSubmit}>
      <ol>
        {rows.map(({ key, status, message }) => (
          <li key={key} className={status}>
            {textOf(message.content)}
          </li>
        ))}
      </ol>
      {queue.map(({ id, text }) => (
        <p key={id}>Queued: {text}</p>
      ))}
      <textarea
        aria-label="Message"
        value={draft.text}
        onChange={(event) => chat.draft.edit(event.target.value)}
      />
      <button type="submit" disabled={!draft.text}>
        Send
      </button>
      <button type="button" disabled={!busy} onClick={chat.stop}>
        Stop
      </button>
    </form>
  );
}
