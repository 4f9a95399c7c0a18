import type { Core } from 'turnkeep';
import { type Status, statusOf } from 'turnkeep/inspect';
import { createButton, createElement, saveFile } from './dom.ts';
import { MAX_TRACE_MB, recordTrace, type Trace } from './trace.ts';
import { bindText, type TextKey, translate } from './translations.ts';

interface Connection {
  readonly mode: 'socket' | 'http' | 'direct';
}

const COUNT_KEYS = ['conversations', 'rows', 'tickets', 'turns', 'messages', 'notes', 'files'] as const;

const createLabelledButton = (key: TextKey, onClick: () => void): HTMLButtonElement =>
  bindText(createButton('', onClick), key);

const createCount = (key: TextKey, value: string): HTMLElement =>
  createElement('div', {}, createElement('dt', {}, translate(key)), createElement('dd', {}, value));

const createCounts = (status: Status): HTMLElement[] => [
  ...COUNT_KEYS.map((key) => createCount(key, `${status[key]}`)),
  createCount('memory', `${(status.memoryBytes / 2 ** 20).toFixed(1)} MB`),
];

/** `turnkeep replay` prints the same lines. */
const formatDecisions = ({ decisions }: Status): string =>
  decisions
    .map(({ moment, conversation, what }) => `${moment} conversation ${conversation}: ${what}`)
    .join('\n');

function createTraceControls(core: Core, refreshStatus: () => void): HTMLElement {
  let trace: Trace | undefined;
  const stateLabel = createElement('span', { 'aria-live': 'polite' });
  const showState = (isRecording: boolean, text: string): void => {
    stateLabel.textContent = text;
    recordButton.hidden = isRecording;
    stopButton.hidden = !isRecording;
    downloadButton.hidden = false;
    (isRecording ? stopButton : downloadButton).focus();
    refreshStatus();
  };
  const recordButton = createLabelledButton('recordTrace', () => {
    trace = recordTrace(core, () => showState(false, translate('recordingFull', `${MAX_TRACE_MB}`)));
    showState(true, translate('recording'));
  });
  const stopButton = createLabelledButton('stopRecording', () => {
    trace?.stop();
    showState(false, translate('recordingStopped'));
  });
  const downloadButton = createLabelledButton('downloadTrace', () => {
    refreshStatus();
    if (trace) saveFile('turnkeep.trace', trace.file());
  });
  stopButton.hidden = downloadButton.hidden = true;
  return createElement(
    'div',
    { class: 'turnkeep-row' },
    recordButton,
    stopButton,
    downloadButton,
    stateLabel,
  );
}

/** Returns the function that opens the dialog. */
function createDialog(core: Core, connection: Connection): () => void {
  const mode = createElement('p');
  const counts = createElement('dl');
  const log = createElement('pre', { role: 'log', 'aria-labelledby': 'turnkeep-decisions', tabindex: '0' });
  const refreshStatus = (): void => {
    const status = statusOf(core);
    mode.textContent = translate(`${connection.mode}Mode`);
    counts.replaceChildren(...createCounts(status));
    log.textContent = formatDecisions(status);
    log.scrollTop = log.scrollHeight;
  };
  const dialog: HTMLDialogElement = createElement(
    'dialog',
    { class: 'turnkeep-dialog', 'aria-labelledby': 'turnkeep-status' },
    createElement(
      'div',
      { class: 'turnkeep-row' },
      bindText(createElement('h2', { id: 'turnkeep-status' }), 'status'),
      createLabelledButton('refresh', refreshStatus),
      createLabelledButton('close', () => dialog.close()),
    ),
    mode,
    counts,
    bindText(createElement('h3', { id: 'turnkeep-decisions' }), 'decisions'),
    bindText(createElement('p'), 'decisionsHelp'),
    log,
    bindText(createElement('h3'), 'trace'),
    bindText(createElement('p'), 'traceHelp'),
    createTraceControls(core, refreshStatus),
  );
  document.body.append(dialog);
  return () => {
    dialog.showModal();
    refreshStatus();
  };
}

/** Creates a button that opens a panel of what the core holds and has decided. */
export function createStatusButton(core: Core, connection: Connection): HTMLElement {
  let openDialog: (() => void) | undefined;
  const button = createLabelledButton('status', () => {
    openDialog ??= createDialog(core, connection);
    openDialog();
  });
  button.ariaHasPopup = 'dialog';
  return button;
}
