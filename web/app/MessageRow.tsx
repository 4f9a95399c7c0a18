import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { type Chat, type Outcome, type Row, type Segment, textOf } from 'turnkeep';
import { describeSteerOutcome } from '../commands/steer.ts';
import { ignoreRepeatedClick } from '../ui/clicks.ts';
import { parsePrompt } from '../wire/prompt.ts';
import { editPrompt, forkConversation, reportRewrite } from './actions.ts';
import { KeptEditable } from './Editable.tsx';
import { createMarkdownRenderer } from './markdown.ts';
import { getSegmentKeys, getSegments } from './segments.ts';

interface Props {
  chat: Chat;
  row: Row;
  /** The tool results that follow the row. */
  results: Row[];
}

const OUTCOME_LABELS: Record<Outcome, string> = {
  accepted: 'waiting',
  'interaction-required': 'needs you',
  'result-observed': 'answered',
  unknown: 'outcome unknown',
  failed: 'failed',
};

/** The path, command or goal in a tool call's arguments, for its summary line. */
const getCallSummary = (args: string): string =>
  (/"(?:path|command|goal)": ?"((?:[^"\\]|\\.){0,200})/.exec(args)?.[1] ?? args).slice(0, 200);

function Markdown({ text, isLive }: { text: string; isLive: boolean }): JSX.Element {
  const element = useRef<HTMLDivElement>(null);
  const renderText = useRef<ReturnType<typeof createMarkdownRenderer>>(undefined);
  useLayoutEffect(() => {
    renderText.current ??= createMarkdownRenderer(element.current as HTMLElement);
    renderText.current(text, isLive);
  }, [text, isLive]);
  return <div class="text markdown" ref={element} />;
}

function AnswerSegment({ segment, isLive }: { segment: Segment; isLive: boolean }): JSX.Element | null {
  const { kind, text, name, args, done, failed } = segment;
  if (kind === 'tool') {
    return (
      <details class="tool">
        <summary>
          <strong>{name}</strong> <span class="args">{getCallSummary(args)}</span>
          {failed ? (
            <span class="badge failed">failed</span>
          ) : (
            !done && <span class="badge">no result yet</span>
          )}
        </summary>
        <pre>{`${args}\n\n${text}`.trim()}</pre>
      </details>
    );
  }
  if (!text.trim()) return null;
  if (kind === 'text') return <Markdown text={text} isLive={isLive} />;
  return (
    <details class="reasoning">
      <summary>Reasoning</summary>
      <p>{text}</p>
    </details>
  );
}

function Prompt({ chat, row }: Props): JSX.Element {
  const { attachments } = row.message;
  const { text } = parsePrompt(row.message);
  const fileNames: string[] = Array.isArray(attachments)
    ? attachments.map((file) => textOf(file?.name ?? file))
    : [];
  return (
    <KeptEditable
      chat={chat}
      target={row.key}
      text={text}
      action="Edit"
      disabled={row.status !== 'stored'}
      onSave={(editedText) => editPrompt(chat, row.key, editedText)}
    >
      <div class="bubble">
        <p class="text">{text}</p>
        {fileNames.length > 0 && <small>{fileNames.join(', ')}</small>}
      </div>
    </KeptEditable>
  );
}

function Answer({ chat, row, results }: Props): JSX.Element {
  const { index, message, error, ending } = row;
  const segments = getSegments(row, results);
  const keys = getSegmentKeys(segments);
  return (
    <>
      <div class="parts">
        {segments.map((segment, i) => (
          <AnswerSegment key={keys[i]} segment={segment} isLive={row.status === 'live'} />
        ))}
        {error && <p class="problem">{error}</p>}
        {ending === 'stopped' && <p class="hint">Stopped.</p>}
      </div>
      {index !== undefined && !message.tool_calls && (
        <button
          type="button"
          class="small"
          onClick={ignoreRepeatedClick(() => reportRewrite('Fork', forkConversation(chat, row.key)))}
        >
          Fork
        </button>
      )}
    </>
  );
}

function renderContent(props: Props): [className: string, content: JSX.Element | string] {
  const { status, message, outcome, kind } = props.row;
  const text = textOf(message.content);
  if (status === 'gap') return ['hint', 'Some rows here have not loaded yet.'];
  // The server writes its errors with Markdown's bold marks.
  if (message._error) return ['problem', text.replaceAll('**', '')];
  if (kind === 'agent-turn') return ['result', `The agent resumed by itself: ${text}`];
  if (message.role === 'user') return ['prompt', <Prompt key="prompt" {...props} />];
  if (message.role === 'result') return ['result', text];
  if (message.role !== 'command') return ['answer', <Answer key="answer" {...props} />];
  return [
    'command',
    <>
      <code>{kind === 'steer' ? `/steer ${text}` : text}</code>{' '}
      {outcome && (
        <span class={`badge ${outcome}`}>
          {kind === 'steer' ? describeSteerOutcome(props.row) : OUTCOME_LABELS[outcome]}
        </span>
      )}
    </>,
  ];
}

export function MessageRow(props: Props): JSX.Element {
  const { status, index, outcome, kind } = props.row;
  const [className, content] = renderContent(props);
  return (
    <article
      class={`row ${className}`}
      data-kind={kind}
      tabIndex={-1}
      data-status={status}
      data-index={index}
      data-outcome={outcome}
    >
      {content}
    </article>
  );
}
