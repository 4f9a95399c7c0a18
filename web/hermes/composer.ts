// Sets the composer and the tray from the draft, and turns writes to them into events.
import type { Draft } from 'turnkeep';
import { createUnsent } from '../ui/unsent.ts';
import type { Adapter } from './adapter.ts';
import { callPage, defineAccessor, doNothing, getPatcher } from './page.ts';
import type { Pane } from './pane.ts';
import type { Scope } from './scope.ts';

const nativeValue = Object.getOwnPropertyDescriptor(
  HTMLTextAreaElement.prototype,
  'value',
) as PropertyDescriptor;

function updateFiles({ chat }: Pane, previous: readonly File[], next: readonly File[]): void {
  for (const file of previous) if (!next.includes(file)) chat.draft.detach(file);
  for (const file of next) if (!previous.includes(file)) chat.draft.attach(file);
}

/** Adds to the draft what an operation has left in its substitute composer. */
function commitScopeComposer(scope: Scope): void {
  const { composer, sendCall, pane } = scope;
  if (!composer || (sendCall && !sendCall.hasReturned)) return;
  const { text, base, files = [] } = composer;
  scope.composer = sendCall && { text: '', base: '', files: [] };
  if (scope.isVoid) return;
  if (text !== base) pane.chat.draft.edit(text, base);
  scope.lastReadDraft = pane.chat.view.draft.text;
  for (const file of files) if (!pane.chat.view.draft.files.includes(file)) pane.chat.draft.attach(file);
}

export class Composer {
  readonly #adapter: Adapter;
  readonly #input = document.getElementById('msg') as HTMLTextAreaElement;
  /** What was last painted. A textarea normalizes line endings, so `text` is the value as it reads back. */
  #painted: { pane: Pane; draft: Draft; text: string } | undefined;
  /** The array that the page reads as `S.pendingFiles`, and may mutate. */
  #trayFiles: File[] = [];

  constructor(adapter: Adapter) {
    this.#adapter = adapter;
  }

  /** Reports to the core any change of the composer or the tray since the last paint. */
  flushInput(): void {
    if (!this.#painted) return;
    const { pane, draft, text } = this.#painted;
    const inputText = this.#getInputText();
    this.#painted = {
      pane,
      text: inputText,
      draft: { ...draft, text: inputText === text ? draft.text : inputText, files: [...this.#trayFiles] },
    };
    if (inputText !== text) pane.chat.draft.edit(inputText, draft.text);
    updateFiles(pane, draft.files, this.#trayFiles);
  }

  installPatches(): void {
    const adapter = this.#adapter;
    const patcher = getPatcher('drafts');
    const [earlyText, earlyFiles] = [this.#getInputText(), S.pendingFiles];
    this.#defineValueAccessor();
    this.#defineFilesAccessor();
    for (const name of [
      '_saveComposerDraft',
      '_restoreComposerDraft',
      '_restoreComposerDraftAfterFailedSend',
    ] as const)
      patcher.replace(name, doNothing);
    patcher.replace('_saveComposerDraftNow', async () => {});
    patcher.replace('_clearComposerDraft', async (id) => callPage('_clearRememberedNewChatDraftSession', id));
    patcher.wrap('renderTray', (original) => () => {
      this.flushInput();
      original();
    });
    this.#input.addEventListener('input', () => this.flushInput(), true);
    adapter.leavePaneListeners.push(() => this.flushInput());
    adapter.scopes.leaveListeners.push(commitScopeComposer);

    const unsentList = createUnsent();
    document.getElementById('composerBox')?.before(unsentList.element);
    adapter.painters.push((_view, pane) => {
      this.#paintDraft(pane);
      unsentList.show(pane.chat);
    });

    // The user may have typed before the core was ready.
    if (earlyText) adapter.pane.chat.draft.edit(earlyText, '');
    updateFiles(adapter.pane, [], earlyFiles);
  }

  #getInputText(): string {
    return nativeValue.get?.call(this.#input);
  }

  #paintDraft(pane: Pane): void {
    this.flushInput();
    const { draft } = pane.chat.view;
    const previous = this.#painted;
    const hasTextChanged = draft.text !== previous?.draft.text;
    const haveFilesChanged =
      draft.files.length !== this.#trayFiles.length ||
      draft.files.some((file, index) => file !== this.#trayFiles[index]);
    if (hasTextChanged) {
      const { selectionStart, selectionEnd } = this.#input;
      nativeValue.set?.call(this.#input, draft.text);
      if (previous?.pane === pane && selectionEnd < previous.text.length)
        this.#input.setSelectionRange(selectionStart, selectionEnd);
    }
    this.#painted = { pane, draft, text: hasTextChanged ? this.#getInputText() : previous.text };
    if (haveFilesChanged) this.#trayFiles = [...draft.files];
    if (hasTextChanged) callPage('autoResize');
    if (haveFilesChanged) callPage('renderTray');
    else if (hasTextChanged) callPage('updateSendBtn');
  }

  #defineValueAccessor(): void {
    const adapter = this.#adapter;
    Object.defineProperty(this.#input, 'value', {
      get: (): string => {
        const { scope } = adapter;
        if (!scope) return this.#getInputText();
        if (scope.composer) return scope.composer.text;
        this.flushInput();
        scope.lastReadDraft = adapter.writingPane.chat.view.draft.text;
        return scope.lastReadDraft;
      },
      set: (value: unknown) => {
        const { scope } = adapter;
        const text = `${value ?? ''}`;
        if (scope) scope.composer = Object.assign(scope.composer ?? { base: scope.lastReadDraft }, { text });
        else {
          nativeValue.set?.call(this.#input, text);
          this.flushInput();
        }
      },
    });
  }

  #defineFilesAccessor(): void {
    const adapter = this.#adapter;
    const isWritingOnScreen = (): boolean => adapter.writingPane === adapter.pane;
    defineAccessor(
      'pendingFiles',
      () => {
        adapter.scheduleRepaint();
        return adapter.scope?.composer?.files ?? (isWritingOnScreen() ? this.#trayFiles : []);
      },
      (files) => {
        const composer = adapter.scope?.composer;
        if (composer?.files) composer.files = files;
        else if (isWritingOnScreen()) this.#trayFiles = files;
        adapter.scheduleRepaint();
      },
    );
  }
}
