/** @jsxImportSource react */
// The reference page's peer: a page on the AI SDK's `useChat`, with the same Markdown libraries and stylesheet.
// Its rows lack the CSS containment that those of the reference page have. They are memoized, so a key press or a
// token does not parse the other messages again.
import { useChat } from '@ai-sdk/react';
import DOMPurify from 'dompurify';
import { marked } from 'marked';
import { memo, useState } from 'react';
import { createRoot } from 'react-dom/client';

const Message = memo(function Message({ message }) {
  const text = message.parts.map((part) => (part.type === 'text' ? part.text : '')).join('');
  if (message.role === 'user') {
    return (
      <article className="row prompt">
        <div className="bubble">
          <p className="text">{text}</p>
        </div>
      </article>
    );
  }
  const html = { __html: DOMPurify.sanitize(marked.parse(text, { breaks: true })) };
  return (
    <article className="row answer">
      <div className="text markdown" dangerouslySetInnerHTML={html} />
    </article>
  );
});

function Chat({ initialMessages }) {
  const { messages, sendMessage, status, stop } = useChat({ messages: initialMessages });
  const [input, setInput] = useState('');

  function handleSubmit(event) {
    event.preventDefault();
    sendMessage({ text: input });
    setInput('');
  }

  return (
    <main>
      <section className="transcript">
        <div className="column">
          {messages.map((message) => (
            <Message key={message.id} message={message} />
          ))}
        </div>
      </section>
      <div className="dock">
        <form className="composer" onSubmit={handleSubmit}>
          <textarea aria-label="Message" value={input} onChange={(event) => setInput(event.target.value)} />
          <div className="controls">
            {status !== 'ready' && (
              <button type="button" onClick={stop}>
                Stop
              </button>
            )}
            <button type="submit">Send</button>
          </div>
        </form>
      </div>
    </main>
  );
}

const initialMessages = await (await fetch('/api/messages')).json();
createRoot(document.getElementById('app')).render(<Chat initialMessages={initialMessages} />);
