/** @jsxImportSource react */
// The page of react.test.mjs. It renders on a server and hydrates in a browser, under StrictMode.
import { StrictMode, useState } from 'react';
import { textOf } from 'turnkeep';
import { ChatRows, TurnkeepProvider, useChat, useChatView } from 'turnkeep/react';

/** The name of each component that has rendered. StrictMode lists every render twice. */
export const renderLog = [];

function Message({ row }) {
  renderLog.push(`${row.status} row`);
  return <li data-status={row.status}>{textOf(row.message.content)}</li>;
}

function Transcript({ id }) {
  const { chat, status } = useChat({ id });
  renderLog.push('transcript');
  return (
    <ol data-status={status}>
      <ChatRows chat={chat} component={Message} />
    </ol>
  );
}

function Queue({ chat }) {
  const texts = useChatView(
    chat,
    ({ queue }) => queue.map(({ text }) => text),
    (a, b) => `${a}` === `${b}`,
  );
  renderLog.push('queue');
  return <p id="queue">{texts.join()}</p>;
}

function Composer({ id }) {
  const { chat, id: currentId, input, setInput, sendMessage, stop, regenerate, error } = useChat({ id });
  renderLog.push('composer');
  return (
    <>
      <h1>{currentId}</h1>
      <input value={input} onChange={(event) => setInput(event.target.value)} />
      {Object.entries({ Send: sendMessage, Stop: stop, Regenerate: regenerate }).map(([name, runAction]) => (
        <button key={name} type="button" onClick={() => runAction().catch(() => {})}>
          {name}
        </button>
      ))}
      <p id="error">{error?.message}</p>
      <Queue chat={chat} />
    </>
  );
}

function Summary({ id }) {
  const { messages } = useChat({ id });
  return <p id="summary">{messages.map((message) => message.content).join('|')}</p>;
}

/** `globalThis.setProps` changes its props. */
export function App(initialProps) {
  const [{ id, isMounted = true, ...providerProps }, setProps] = useState(initialProps);
  globalThis.setProps = (props) => setProps((previous) => ({ ...previous, ...props }));
  return (
    isMounted && (
      <StrictMode>
        <TurnkeepProvider {...providerProps}>
          <Transcript id={id} />
          <Composer id={id} />
          <Summary id={id} />
        </TurnkeepProvider>
      </StrictMode>
    )
  );
}
