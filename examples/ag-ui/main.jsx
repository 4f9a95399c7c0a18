import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { textOf } from 'turnkeep';
import { agUiBackend, agUiFormat } from 'turnkeep/ag-ui';
import { ChatRows, TurnkeepProvider, useChat } from 'turnkeep/react';

// With `resumeRun`, an answer continues after a reload.
const createBackend = (core) =>
  agUiBackend(core, {
    url: '/agent',
    resumeRun: ({ runId, signal }) => fetch(`/agent/${encodeURIComponent(runId)}`, { signal }),
  });

function Message({ row: { message } }) {
  return (
    <li>
      <b>{message.role}:</b> {textOf(message.content)}
    </li>
  );
}

function Chat() {
  const { chat, input, setInput, sendMessage, stop, status, error, queue } = useChat({ id: 'example' });

  function handleSubmit(event) {
    event.preventDefault();
    sendMessage();
  }

  return (
    <form onSubmit={handleSubmit}>
      <ol>
        <ChatRows chat={chat} component={Message} />
      </ol>
      {error && <p role="alert">{error.message}</p>}
      {queue.map(({ id, text }) => (
        <p key={id}>Queued: {text}</p>
      ))}
      {queue.some(({ paused }) => paused) && (
        <button type="button" onClick={chat.outbox.resume}>
          Resume
        </button>
      )}
      <input aria-label="Message" value={input} onChange={(event) => setInput(event.target.value)} />
      <button type="submit">Send</button>
      <button type="button" disabled={status !== 'submitted' && status !== 'streaming'} onClick={stop}>
        Stop
      </button>
    </form>
  );
}

createRoot(document.querySelector('main')).render(
  <StrictMode>
    <TurnkeepProvider format={agUiFormat} backend={createBackend}>
      <Chat />
    </TurnkeepProvider>
  </StrictMode>,
);
