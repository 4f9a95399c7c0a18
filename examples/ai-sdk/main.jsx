import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { aiSdkBackend, uiMessageFormat } from 'turnkeep/ai-sdk';
import { ChatRows, TurnkeepProvider, useChat } from 'turnkeep/react';

// With `resume`, an answer continues after a reload.
const createBackend = (core) => aiSdkBackend(core, { api: '/api/chat', resume: true });

function Message({ row: { message } }) {
  return (
    <li>
      <b>{message.role}:</b> {message.parts.map((part) => (part.type === 'text' ? part.text : null))}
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
    <TurnkeepProvider format={uiMessageFormat} backend={createBackend}>
      <Chat />
    </TurnkeepProvider>
  </StrictMode>,
);
