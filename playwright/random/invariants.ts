// Each check returns a description of the violation, or undefined.
import type { ConversationModel } from './conversation-model.ts';
import { extractMarkers, getMarkerOwner, hasKind, subtractMarkers } from './markers.ts';
import type { Exchange, Frame } from './probe.ts';

export type Violation = string | undefined;

const formatViolation = (markers: string[], message: string): Violation =>
  markers.length ? `${message}: ${markers.join(' ')}` : undefined;

export const getRowMarkers = (frame: Frame): string[] => extractMarkers(frame.rows, 'prompt', 'answer');

const findForeignMarkers = (model: ConversationModel, texts: string[]): string[] =>
  extractMarkers(texts).filter((marker) => getMarkerOwner(marker) !== model.name);

export function checkOwner(model: ConversationModel, frame: Frame): Violation {
  const { rows, tools, composer, files, queue, unsent, artifacts, title } = frame;
  // A page may keep the last title until it has rows to show.
  const titles = getRowMarkers(frame).length ? [title] : [];
  const texts = [...rows, ...tools, composer, ...files, ...queue, ...unsent, artifacts, ...titles];
  return formatViolation(findForeignMarkers(model, texts), `Owner: ${model.name} shows`);
}

/** Whether `frame` shows this conversation. Earlier frames may belong to the previous visit. */
export const hasArrived = (model: ConversationModel, frame: Frame): boolean =>
  getRowMarkers(frame).some((marker) => getMarkerOwner(marker) === model.name) ||
  (frame.selected.startsWith(model.name) && !checkOwner(model, frame));

function checkOnce(model: ConversationModel, frame: Frame): Violation {
  const tools = extractMarkers(frame.tools.flatMap((text) => [...new Set(extractMarkers(text))]));
  const extra = subtractMarkers(getRowMarkers(frame), [
    ...model.history,
    ...model.undelivered,
    ...model.sentBeforeLoad,
  ]);
  return formatViolation(
    [...extra, ...subtractMarkers(tools, [...new Set(tools)])],
    'Once: duplicated on screen',
  );
}

/** The rows follow the history, and only prompts that the agent has not received come after it. */
function checkOrdered(model: ConversationModel, frame: Frame): Violation {
  const rest = getRowMarkers(frame);
  for (const marker of model.history) if (marker === rest[0]) rest.shift();
  return formatViolation(
    subtractMarkers(rest, [...model.undelivered, ...model.sentBeforeLoad]),
    'Ordered: out of order',
  );
}

function checkSteady(model: ConversationModel, frame: Frame, before: Frame | undefined): Violation {
  if (!before) return undefined;
  const lost = subtractMarkers(getRowMarkers(before), getRowMarkers(frame));
  const firstRewriteIndex = Math.min(...model.rewrites.map(({ index }) => index));
  const exemptMarkers = [
    ...model.removed,
    ...model.stored.slice(firstRewriteIndex),
    ...(model.rewriteCount ? model.unstored : []),
    ...(model.hasFailedSend ? model.entered : []),
    ...(frame.editing ? lost.filter((marker) => hasKind(marker, 'prompt')) : []),
  ];
  return formatViolation(subtractMarkers(lost, exemptMarkers), 'Steady: removed from the screen');
}

function checkHonest({ seeded, oldFile }: ConversationModel, frame: Frame): Violation {
  const [first] = getRowMarkers(frame);
  if (!first || !seeded.includes(first)) return undefined;
  if (first !== seeded[0] && !frame.offersOlder)
    return `Honest: rows begin at ${first}, and no older are offered`;
  const { artifacts } = frame;
  if (oldFile && artifacts && !artifacts.includes(oldFile) && !/partial/i.test(artifacts))
    return `Honest: the artifacts lack ${oldFile}, and do not say that they are partial`;
  return undefined;
}

/** Checks the invariants that hold in every frame of a visit. */
export const checkFrame = (model: ConversationModel, frame: Frame, before: Frame | undefined): Violation =>
  checkOwner(model, frame) ??
  checkOnce(model, frame) ??
  checkOrdered(model, frame) ??
  checkSteady(model, frame, before) ??
  checkHonest(model, frame);

/** Checks the invariants of the agent's and the server's records. */
export function checkServerRecords(model: ConversationModel, serverTexts: string[]): Violation {
  const prompts = model.runs.map((run) => run.prompt);
  return (
    formatViolation(findForeignMarkers(model, prompts), `Owner: the agent of ${model.name} received`) ??
    formatViolation(findForeignMarkers(model, serverTexts), `Owner: the server keeps under ${model.name}`) ??
    formatViolation(
      subtractMarkers(model.delivered, model.entered),
      'Once: delivered more often than entered',
    )
  );
}

/** Records the rewrites in `served`, and checks that they removed only the requested rows. */
export function checkRewrites(model: ConversationModel, served: Exchange[], before: string[]): Violation {
  const lost = subtractMarkers(before, model.stored);
  const rewriteExchanges = served.filter(({ kind }) => kind === 'truncate');
  if (!rewriteExchanges.length)
    return formatViolation(lost, 'Kept: removed from the server without a rewrite');
  model.removed.push(...lost);
  for (const { remainingTexts = [] } of rewriteExchanges) {
    const requestedRewrite = model.rewrites.shift();
    if (!requestedRewrite) return 'Once: the server received an unrequested rewrite';
    const keptCount = extractMarkers(remainingTexts, 'prompt', 'answer').length;
    // With two rewrites, either may have moved the other's rows.
    if (model.rewriteCount > 1 || keptCount === requestedRewrite.index) continue;
    return `Kept: an ${requestedRewrite.kind} at marker index ${requestedRewrite.index} left ${keptCount} markers`;
  }
  return undefined;
}

/** Checks that unsubmitted input is in the composer, also while requests are held. */
export const checkDraftKept = (model: ConversationModel, { composer, files }: Frame): Violation =>
  formatViolation(
    subtractMarkers(model.draft, extractMarkers([composer, ...files])),
    'Kept: missing from the composer',
  );

/** Checks that each entered marker was either delivered or is still offered to the user. */
function checkInputAccounted(model: ConversationModel, { composer, files, queue, unsent }: Frame): Violation {
  const queuedFiles = new Set(
    extractMarkers(queue).flatMap((marker) => model.filesByPrompt.get(marker) ?? []),
  );
  const waiting = extractMarkers([composer, ...files, ...queue], 'prompt', 'file');
  const unsentMarkers = extractMarkers(unsent, 'prompt', 'file');
  const { undelivered, hasUnconfirmedStart } = model;
  return (
    formatViolation(
      subtractMarkers(undelivered, [...waiting, ...queuedFiles, ...unsentMarkers]),
      'Kept: neither delivered nor offered',
    ) ??
    formatViolation(
      subtractMarkers([...waiting, ...(hasUnconfirmedStart ? [] : unsentMarkers)], undelivered),
      'Once: offered again',
    )
  );
}

function checkConverged(model: ConversationModel, frame: Frame): Violation {
  const { transcript, running, storedTitle } = model;
  const shown = subtractMarkers(getRowMarkers(frame), model.unstored);
  const expected = frame.offersOlder ? transcript.slice(-shown.length) : transcript;
  // `checkOrdered` has checked the order.
  if (`${shown.toSorted()}` !== `${expected.toSorted()}`)
    return `Converges: the rows should end ${expected.slice(-8).join(' ')}`;
  if (frame.busy !== !!running)
    return `Converges: the page is ${frame.busy ? 'busy' : 'idle'}, and the agent is not`;
  if (!running && frame.queue.length && !model.mayPause)
    return 'Converges: the queue is not empty although the conversation is idle';
  return frame.title.includes(storedTitle) ? undefined : `Converges: the title should be ${storedTitle}`;
}

function checkUnstoredKept(model: ConversationModel, frame: Frame): Violation {
  const prompts = model.rewriteCount ? [] : extractMarkers(model.unstored, 'prompt');
  return formatViolation(
    subtractMarkers(prompts, getRowMarkers(frame)),
    'Kept: on neither the server nor the screen',
  );
}

/** Checks the invariants that must hold eventually once no request is held. */
export const checkQuiescentState = (model: ConversationModel, frame: Frame): Violation =>
  checkConverged(model, frame) ?? checkUnstoredKept(model, frame) ?? checkInputAccounted(model, frame);
