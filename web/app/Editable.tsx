import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Chat, InputTarget } from 'turnkeep';
import { useInputText } from './hooks.ts';

/** Submits the form on Enter, but not on Shift+Enter or during IME composition. */
export function submitOnEnter(event: KeyboardEvent): void {
  if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  (event.currentTarget as HTMLTextAreaElement).form?.requestSubmit();
}

interface Props {
  text: string;
  /** The name of the button that starts editing. */
  action: string;
  disabled?: boolean;
  /** The text box stays open if this returns false. */
  onSave(text: string): unknown;
  children: ComponentChildren;
}

interface EditorState {
  /** Undefined while the text box is closed. */
  editedText: string | undefined;
  setEditedText(text: string | undefined): void;
}

/** Shows its children and a button, which swaps them for a text box. */
function Editor({
  text,
  action,
  disabled,
  onSave,
  children,
  editedText,
  setEditedText,
}: Props & EditorState): JSX.Element {
  const isOpen = editedText !== undefined;
  const focusTarget = useRef<HTMLElement | null>(null);
  const setFocusTarget = (element: HTMLElement | null): void => {
    if (element) focusTarget.current = element;
  };
  // The focus follows only this user's own click or key, and not a text box that a return or another tab has opened.
  const takesFocus = useRef(false);
  const toggleEditor = (nextText: string | undefined): void => {
    takesFocus.current = true;
    setEditedText(nextText);
  };
  useLayoutEffect(() => {
    if (takesFocus.current) focusTarget.current?.focus();
    takesFocus.current = false;
  }, [isOpen]);

  if (!isOpen) {
    return (
      <>
        {children}
        <button
          type="button"
          class="small"
          ref={setFocusTarget}
          disabled={disabled}
          onClick={() => toggleEditor(text)}
        >
          {action}
        </button>
      </>
    );
  }
  const handleSubmit = (event: Event): void => {
    event.preventDefault();
    if (editedText.trim() && onSave(editedText) !== false) toggleEditor(undefined);
  };
  return (
    <form class="editor" onSubmit={handleSubmit}>
      <textarea
        aria-label="New text"
        required
        ref={setFocusTarget}
        value={editedText}
        onInput={(event) => setEditedText(event.currentTarget.value)}
        onKeyDown={(event) => (event.key === 'Escape' ? toggleEditor(undefined) : submitOnEnter(event))}
      />
      <button type="submit" class="primary">
        Save
      </button>
      <button type="button" onClick={() => toggleEditor(undefined)}>
        Cancel
      </button>
    </form>
  );
}

/** An editor whose text lasts as long as the component. */
export function Editable(props: Props): JSX.Element {
  const [editedText, setEditedText] = useState<string>();
  return <Editor {...props} editedText={editedText} setEditedText={setEditedText} />;
}

/** An editor whose text the core keeps, over a switch and a reload. */
export function KeptEditable({
  chat,
  target,
  ...props
}: Props & { chat: Chat; target: InputTarget }): JSX.Element {
  const setEditedText = (text: string | undefined): void =>
    text === undefined ? chat.inputs.close(target) : chat.inputs.edit(target, text);
  return <Editor {...props} editedText={useInputText(chat, target)} setEditedText={setEditedText} />;
}
