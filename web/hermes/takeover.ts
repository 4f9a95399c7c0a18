// Builds the adapter's objects and installs their patches. A later wrapper of a name runs before an earlier one.

import type { Core } from 'turnkeep';
import { createElement } from '../ui/dom.ts';
import { createStatusButton } from '../ui/status.ts';
import type { Connection } from '../wire/connection.ts';
import { Adapter } from './adapter.ts';
import { patchArtifacts } from './artifacts.ts';
import { connectBackend, createBackend } from './backend.ts';
import { patchCommands } from './commands.ts';
import { Composer } from './composer.ts';
import { patchDictation } from './dictation.ts';
import { patchDownload } from './download.ts';
import { patchErrorBanner } from './error-banner.ts';
import { LiveStream } from './live-stream.ts';
import { patchLiveText } from './live-text.ts';
import { callPage } from './page.ts';
import { PageSender, scopeSends } from './page-send.ts';
import { TranscriptPainter } from './painter.ts';
import { patchPrefetch } from './prefetch.ts';
import { Queue } from './queue.ts';
import { gateRequests } from './request-gate.ts';
import { patchRowActions } from './row-actions.ts';
import type { Group } from './seams.ts';
import { patchSendButton } from './send-button.ts';
import { shadowDepartedOperations } from './shadow.ts';
import { SideQuestions } from './side-questions.ts';
import { defineStateAccessors } from './state-accessors.ts';
import { patchSteers } from './steers.ts';
import { patchStop } from './stop.ts';
import { adoptAdapterStyles } from './styles.ts';
import { TextBoxes } from './text-boxes.ts';
import { patchTodos } from './todos.ts';
import { Visits } from './visits.ts';
import { paintWaitStatus } from './wait-status.ts';
import { patchWorklogs } from './worklog.ts';

function takeOverDrafts(adapter: Adapter): PageSender {
  const composer = new Composer(adapter);
  const sender = new PageSender(adapter, composer);
  composer.installPatches();
  new Queue(adapter).installPatches();
  sender.installPatches();
  patchDictation(adapter);
  return sender;
}

export function takeOverPage(core: Core, connection: Connection, profile: string, groups: Group[]): void {
  const adapter = new Adapter(core, connection, profile, groups.includes('drafts'));
  const liveStream = new LiveStream(adapter);
  const painter = new TranscriptPainter(adapter, liveStream);
  const visits = new Visits(adapter, liveStream, painter);
  const backend = createBackend(adapter, liveStream);

  // If the module came late, the page has already shown a conversation by itself.
  const { session } = S;
  if (session) callPage('closeLiveStream', session.session_id);
  // The conversation in the URL is read while the page is still starting.
  const id: string = session?.session_id ?? callPage('_sessionIdFromLocation') ?? '';
  visits.beginVisit(id).isShown = !id;

  defineStateAccessors(adapter, visits, liveStream);
  adapter.scopes.patchTimers();
  gateRequests(adapter, visits, backend);
  visits.installPatches();
  liveStream.installPatches();
  patchStop(adapter);
  patchWorklogs(adapter);
  patchLiveText();
  patchSendButton();
  if (groups.includes('lineage')) patchPrefetch(adapter, backend);
  adapter.sidebar.installPatches();
  patchRowActions(adapter);
  patchCommands(adapter);
  new SideQuestions(adapter).installPatches();
  patchSteers(adapter);
  new TextBoxes(adapter).installPatches();
  patchTodos(adapter);
  patchDownload(adapter);
  patchErrorBanner(adapter);
  paintWaitStatus(adapter);
  const sender = adapter.keepsDrafts ? takeOverDrafts(adapter) : undefined;
  if (!sender) scopeSends(adapter);
  if (groups.includes('artifacts')) patchArtifacts(adapter);
  shadowDepartedOperations(adapter, painter);
  painter.installPatches();
  connectBackend(adapter, backend, sender);

  adoptAdapterStyles();
  document
    .querySelector('.sidebar')
    ?.append(createElement('div', { class: 'turnkeep-foot' }, createStatusButton(core, connection)));
  if (session) callPage('loadSession', id);
}
