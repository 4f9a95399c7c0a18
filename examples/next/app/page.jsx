'use client';
import { aiSdkBackend, uiMessageFormat } from 'turnkeep/ai-sdk';
import { TurnkeepProvider, useChat } from 'turnkeep/react';

function Chat() {
  const { chat, messages, input, setInput, sendMessage, stop, status, error, queue } = useChat({
    id: 'example',
  });

  function handleSubmit(event) {
    event.preventDefault();
    sendMessage();
  }

  return (
    <form onSubmit={handleSubmit}>
      <ol>
        {messages.map(({ id, role, parts }) => (
          <li key={id}>
            <b>{role}:</b> {parts.map((part) => (part.type === 'text' ? part.text : null))}
          </li>
        ))}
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

export default function Page() {
  return (
    <TurnkeepProvider format={uiMessageFormat} backend={aiSdkBackend}>
      <Chat />
    </TurnkeepProvider>
  );
}
