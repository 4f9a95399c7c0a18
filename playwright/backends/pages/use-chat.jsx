// The same page on `useChat`, as the AI SDK's guides build it: message persistence, `resume` and tool approval.
// As with a route for each conversation, `Conversation` is mounted anew for each id.
import { useChat } from '@ai-sdk/react';
import { DefaultChatTransport, lastAssistantMessageIsCompleteWithApprovalResponses } from 'ai';
import { useEffect, useState } from 'react';
import { createRoot } from 'react-dom/client';

const query = new URLSearchParams(location.search);
const api = query.get('endpoint');
const isPersistent = query.has('persistent');
const transport = new DefaultChatTransport({ api });

function Conversation({ id, initialMessages }) {
  const { messages, status, error, sendMessage, stop, addToolApprovalResponse } = useChat({
    id,
    messages: initialMessages,
    transport,
    resume: isPersistent,
    sendAutomaticallyWhen: lastAssistantMessageIsCompleteWithApprovalResponses,
  });
  const [text, setText] = useState('');
  const [files, setFiles] = useState();
  const isBusy = status === 'submitted' || status === 'streaming';
  const approval = messages.at(-1)?.parts.find(({ state }) => state === 'approval-requested')?.approval;
  function submitMessage() {
    sendMessage({ text, files });
    setText('');
    setFiles(undefined);
  }
  function stopTurn() {
    stop();
    if (isPersistent) fetch(`${api}/${id}/stop`);
  }
  return (
    <>
      <h1>{id}</h1>
      <ol id="rows">
        {messages.map(({ id: key, parts }) => {
          const messageText = parts.map((part) => (part.type === 'text' ? part.text : '')).join('');
          return messageText && <li key={key}>{messageText}</li>;
        })}
      </ol>
      <p id="errors">{error?.message}</p>
      <p id="files">{[...(files ?? [])].map(({ name }) => name).join()}</p>
      <textarea value={text} onChange={({ target }) => setText(target.value)} />
      <input type="file" onChange={({ target }) => setFiles(target.files)} />
      <button type="button" id="send" disabled={isBusy} onClick={submitMessage}>
        Send
      </button>
      <button type="button" id="stop" hidden={!isBusy} onClick={stopTurn}>
        Stop
      </button>
      <button
        type="button"
        id="approve"
        hidden={!approval}
        onClick={() => addToolApprovalResponse({ id: approval.id, approved: true })}
      >
        Approve
      </button>
    </>
  );
}

function App() {
  const [route, setRoute] = useState();
  useEffect(() => {
    async function loadRoute() {
      const id = location.hash.slice(1);
      const initialMessages = isPersistent ? await (await fetch(`${api}/${id}/history`)).json() : [];
      setRoute({ id, initialMessages });
    }
    addEventListener('hashchange', loadRoute);
    loadRoute();
  }, []);
  return route && <Conversation key={route.id} {...route} />;
}

createRoot(document.body.appendChild(document.createElement('div'))).render(<App />);
