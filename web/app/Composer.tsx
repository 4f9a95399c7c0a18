import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Chat } from 'turnkeep';
import { ignoreRepeatedClick } from '../ui/clicks.ts';
import { reportFailure } from './actions.ts';
import { commands, submitDraft } from './commands.ts';
import { submitOnEnter } from './Editable.tsx';
import { COMPOSER_ID, focusComposer } from './focus.ts';
import { useView } from './hooks.ts';

interface Props {
  chat: Chat;
  readOnly: boolean;
  onSend(): void;
}

/** It has no state of its own: the text and files are the core's draft. */
export function Composer({ chat, readOnly, onSend }: Props): JSX.Element {
  const { text, files, missing } = useView(chat, (view) => view.draft);
  const busy = useView(chat, (view) => view.busy);
  const waitReason = useView(chat, (view) => view.waitReason);
  const fileInput = useRef<HTMLInputElement>(null);
  const matchingCommands = [...commands].filter(([name]) => text && name.startsWith(text));
  const isCommand = commands.has(text.trim().split(/\s/, 1)[0] ?? '');

  useLayoutEffect(focusComposer, []);
  // A view-only conversation disables the text area, which then cannot take the focus until a new chat has rendered.
  useLayoutEffect(() => void (chat.id || focusComposer()), [chat]);

  // Another conversation can be open by the time that the file picker closes.
  const pickerChat = useRef<Chat | undefined>(undefined);
  const attachFiles = (selectedFiles: FileList | null | undefined, owner = chat): void => {
    for (const file of selectedFiles ?? []) owner.draft.attach(file);
  };
  const openPicker = (): void => {
    pickerChat.current = chat;
    fileInput.current?.click();
  };
  const handleSubmit = (event: Event): void => {
    event.preventDefault();
    reportFailure('Sending', submitDraft(chat));
    onSend();
  };
  // These buttons are removed when clicked, so the focus moves to the text area.
  const withComposerFocus = (action: () => void) => (): void => {
    action();
    focusComposer();
  };

  return (
    <form class="composer" onSubmit={handleSubmit}>
      {matchingCommands.map(([name, { takes, help }]) => (
        <button
          key={name}
          type="button"
          class="suggestion"
          onClick={withComposerFocus(() => chat.draft.edit(`${name} `))}
        >
          <code>{takes ? `${name} <${takes}>` : name}</code> {help}
        </button>
      ))}
      <ul class="files" aria-label="Attached files">
        {files.map((file) => (
          <li key={file}>
            <span>{file.name}</span>
            <button
              type="button"
              class="small"
              aria-label={`Remove ${file.name}`}
              onClick={ignoreRepeatedClick(withComposerFocus(() => chat.draft.detach(file)))}
            >
              ×
            </button>
          </li>
        ))}
        {missing.map((name) => (
          <li key={name} class="missing">
            {name} is not on this device
          </li>
        ))}
      </ul>
      <textarea
        id={COMPOSER_ID}
        aria-label="Message"
        placeholder={readOnly ? 'This conversation is view-only' : 'Write a message, or / for commands'}
        disabled={readOnly}
        value={text}
        onInput={(event) => chat.draft.edit(event.currentTarget.value)}
        onKeyDown={submitOnEnter}
        onPaste={(event) => attachFiles(event.clipboardData?.files)}
      />
      <input
        ref={fileInput}
        type="file"
        multiple
        hidden
        onChange={({ currentTarget: input }) => {
          attachFiles(input.files, pickerChat.current);
          pickerChat.current = undefined;
          input.value = '';
        }}
      />
      <div class="controls">
        <button type="button" class="outlined" disabled={readOnly} onClick={openPicker}>
          Attach
        </button>
        <span class="hint">The agent is scripted.{!busy && ' Try “slow”, “write”, “approve” or “ask”.'}</span>
        {busy && (
          <button type="button" class="outlined" onClick={withComposerFocus(chat.stop)}>
            Stop
          </button>
        )}
        <button type="submit" class="primary" disabled={readOnly}>
          {(busy || waitReason) && !isCommand ? 'Queue' : 'Send'}
        </button>
      </div>
    </form>
  );
}
