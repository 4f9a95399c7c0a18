// The adapter's entry: one classic script, placed before the page's boot.js.

import { type Core, createCore } from 'turnkeep';
import { hermesFormat } from 'turnkeep/formats';
import { reasonOf, reportProblem, showNotice } from '../ui/notice.ts';
import { translate } from '../ui/translations.ts';
import { Connection } from '../wire/connection.ts';
import { waitForDelay } from '../wire/delay.ts';
import { requestTurnRepair } from '../wire/stream-recovery.ts';
import { startBootReads } from './boot-reads.ts';
import { routeEventSources } from './event-source.ts';
import { patchLineage } from './lineage.ts';
import { callPage, doNothing, findMissingSeams, getPatcher } from './page.ts';
import { GROUPS, type Group } from './seams.ts';
import { takeOverPage } from './takeover.ts';

/** How long the first conversation waits for the module. After that the page continues by itself. */
const MODULE_TIMEOUT_MS = 2000;
const IDLE_POLL_MS = 100;

/** Lists the groups whose seams are all present. Drafts and artifacts also need the transcript group. */
function findUsableGroups(): Group[] {
  const usableGroups: Group[] = [];
  for (const group of GROUPS) {
    const missingNames = findMissingSeams(group);
    if (missingNames.length) showNotice(translate('groupOff', group, missingNames.join(', ')));
    else if (group === 'transcript' || group === 'lineage' || usableGroups.includes('transcript'))
      usableGroups.push(group);
  }
  return usableGroups;
}

/** Defers the calls that would begin a visit or a turn, until the returned function is called. */
function deferEarlyCalls(): () => void {
  const patcher = getPatcher('transcript');
  const { promise, resolve } = Promise.withResolvers<void>();
  const unpatchers: (() => void)[] = [];
  for (const name of ['loadSession', 'newSession', 'send'] as const) {
    patcher.wrap(name, (original) => {
      unpatchers.push(() => patcher.replace(name, original));
      return (...args) => promise.then(() => callPage(name, ...args));
    });
  }
  return () => {
    for (const unpatch of unpatchers.splice(0)) unpatch();
    resolve();
  };
}

async function startAdapter(moduleUrl: string | undefined): Promise<void> {
  const resumeEarlyCalls = deferEarlyCalls();
  waitForDelay(MODULE_TIMEOUT_MS).then(resumeEarlyCalls);
  // Stored drafts belong to a profile, and the page learns its own too late.
  const profile = startBootReads().catch(() => 'default');
  // Some seams are in the scripts that follow this one.
  if (document.readyState !== 'complete') {
    await new Promise((resolve) => document.addEventListener('DOMContentLoaded', resolve));
  }
  const groups = findUsableGroups();
  if (!groups.length) return resumeEarlyCalls();
  const hasTranscript = groups.includes('transcript');
  const connection = hasTranscript ? new Connection() : undefined;
  if (connection) routeEventSources(connection);
  const sessionId: string | null = hasTranscript ? callPage('_sessionIdFromLocation') : null;
  // The page's own first read would request this. The core's has rows, and so does not.
  if (sessionId) requestTurnRepair(sessionId).catch(doNothing);
  let core: Core;
  try {
    core = await createCore({
      module: moduleUrl,
      format: hermesFormat,
      profile,
      onProblem: reportProblem,
      storage: hasTranscript,
    });
  } catch (error) {
    resumeEarlyCalls();
    showNotice(translate('turnkeepOff', reasonOf(error)));
    return;
  }
  const profileName = await profile;
  while (hasTranscript && (_loadingSessionId || _sendInProgress)) await waitForDelay(IDLE_POLL_MS);
  resumeEarlyCalls();
  if (connection) takeOverPage(core, connection, profileName, groups);
  if (groups.includes('lineage')) patchLineage(core);
  document.documentElement.dataset.turnkeep = hasTranscript ? 'on' : 'off';
}

startAdapter(document.currentScript?.dataset.module);
