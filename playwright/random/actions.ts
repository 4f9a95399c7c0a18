import { backend } from '../support/settings.ts';
import type { ConversationModel } from './conversation-model.ts';
import { getRowMarkers } from './invariants.ts';
import { extractMarkers, hasKind, subtractMarkers } from './markers.ts';
import type { HeldRequest, RequestKind, Resolution } from './probe.ts';
import type { Simulation } from './simulation.ts';

export interface Action {
  name: string;
  /** The selection weight, relative to the other possible actions. */
  weight: number;
  /** The requests that it may cause, and that a step may therefore hold. */
  causes?: RequestKind[];
  perform(): Promise<unknown>;
}

/** Fewer than a short conversation has turns, since a page hides an empty one. */
const MAX_REWRITES = 2;

function createActionIf(
  isPossible: unknown,
  name: string,
  weight: number,
  causes: RequestKind[],
  perform: Action['perform'],
): Action[] {
  return isPossible ? [{ name, weight, causes, perform }] : [];
}

function listComposerActions({ fixtures: { chat }, current, frame }: Simulation): Action[] {
  const isCommand = frame.composer.startsWith('/');
  const isEmpty = !frame.composer && !frame.files.length;
  const recordInput = (markers: string[]): void => {
    current.entered.push(...markers);
    current.draft.push(...markers);
  };
  // Typing appends to the composer, so only `erase` removes markers.
  const type = async (text: string): Promise<void> => {
    recordInput(extractMarkers(text));
    await chat.composer.evaluate((box: HTMLTextAreaElement) => {
      box.focus();
      box.setSelectionRange(box.value.length, box.value.length);
    });
    await chat.page.keyboard.insertText(frame.composer ? ` ${text}` : text);
  };
  const attach = (): Promise<void> => {
    const marker = current.createMarker('file');
    recordInput([marker]);
    return chat.attach(`${marker}.txt`);
  };
  const send = async (text: string): Promise<void> => {
    await type(text);
    const files = extractMarkers([...frame.files, ...current.draft], 'file');
    current.filesByPrompt.set(text, [...(current.filesByPrompt.get(text) ?? []), ...files]);
    if (!frame.rows.length) current.sentBeforeLoad.push(...extractMarkers(current.draft, 'prompt'));
    current.draft = [];
    current.lastSent = text;
    await chat.submit();
  };
  const sendNewPrompt = (): Promise<void> => send(current.createMarker('prompt'));
  const sendKinds: RequestKind[] = ['start', 'start', 'stream', 'draft'];
  return [
    ...createActionIf(!isCommand, 'type', 2, ['draft'], () => type(current.createMarker('prompt'))),
    ...createActionIf(!isCommand, 'attach', 1, ['draft'], attach),
    ...createActionIf(
      !isCommand,
      'send',
      5,
      frame.files.length ? ['upload', ...sendKinds] : sendKinds,
      sendNewPrompt,
    ),
    ...createActionIf(!isCommand, 'send file', 2, ['upload', 'upload', 'start'], () =>
      attach().then(sendNewPrompt),
    ),
    ...createActionIf(isEmpty && current.lastSent, 'send again', 3, sendKinds, () => send(current.lastSent)),
    ...createActionIf(frame.composer, 'erase', isCommand ? 6 : 1, ['draft'], () => {
      const erased = extractMarkers(frame.composer, 'prompt');
      current.entered = subtractMarkers(current.entered, erased);
      current.draft = subtractMarkers(current.draft, erased);
      return chat.type('');
    }),
    ...createActionIf(isEmpty && !frame.busy && frame.rows.length, 'title', 1, ['rename'], () => {
      current.beforeCommand = [...current.seeded, ...current.entered];
      return chat.send(`/title ${current.createMarker('title')}`);
    }),
  ];
}

function listRewriteActions({ fixtures: { chat }, current, frame, held }: Simulation): Action[] {
  const shown = getRowMarkers(frame);
  const lastPrompt =
    extractMarkers(frame.rows.findLast((row) => extractMarkers(row, 'prompt').length) ?? '')[0] ?? '';
  const index = current.stored.lastIndexOf(lastPrompt);
  const isSending = held.some(({ kind }) => kind === 'start' || kind === 'upload');
  const isSettled = hasKind(shown.at(-1) ?? '', 'answer') && index >= 0;
  const isPossible = isSettled && !frame.busy && !isSending && current.rewriteCount < MAX_REWRITES;
  // The edit box stays open until its rewrite is made.
  const editing = frame.editing || current.rewrites.some(({ kind }) => kind === 'edit');
  const recordRewrite = (kind: 'undo' | 'edit'): void => {
    current.rewriteCount++;
    current.rewrites.push({ kind, index });
  };
  return [
    ...createActionIf(
      isPossible && !frame.composer && !frame.files.length,
      'undo',
      2,
      ['truncate', 'read'],
      () => {
        recordRewrite('undo');
        return chat.undo();
      },
    ),
    // Hermes WebUI would treat a command's row as the last prompt.
    ...createActionIf(
      isPossible && !current.beforeCommand.includes(lastPrompt) && !editing,
      'edit',
      2,
      ['truncate', 'read', 'start'],
      () => {
        const marker = current.createMarker('prompt');
        recordRewrite('edit');
        current.entered.push(marker);
        return chat.editLastPrompt(marker);
      },
    ),
  ];
}

function listNavigationActions(simulation: Simulation): Action[] {
  const { fixtures, current, frame, models } = simulation;
  const { chat } = fixtures;
  const queued = frame.queue.find((text) => frame.queue.filter((other) => other.includes(text)).length === 1);
  const isReading = current.hasFailedRead || simulation.held.some(({ kind }) => kind === 'read');
  const withPause = (click: () => Promise<void>) => (): Promise<void> => {
    current.mayPause = true;
    return click();
  };
  const stop = withPause(() => chat.stopButton.click());
  const sendNow = withPause(() => chat.sendQueuedNow(queued as string));
  return [
    ...models.flatMap((model) =>
      createActionIf(model !== current, `open ${model.name[0]}`, 7 / (models.length - 1), ['read'], () =>
        simulation.openConversation(model),
      ),
    ),
    ...createActionIf(frame.canStop && current.running, 'stop', 2, ['cancel', 'read'], stop),
    ...createActionIf(queued && current.running, 'send queued', 1, ['cancel', 'start'], sendNow),
    ...createActionIf(frame.offersOlder && !isReading, 'older', 3, ['read'], () =>
      chat.page.evaluate(() => probe.clickIfShown('offersOlder')),
    ),
    ...createActionIf(current.oldFile && !frame.artifacts, 'artifacts', 1, ['read'], () =>
      chat.openArtifacts(),
    ),
    ...createActionIf(true, 'reload', 0.5, [], async () => {
      for (const held of simulation.held) recordResolution(simulation, held, 'drop');
      for (const model of models) simulation.changed.add(model);
      const address = chat.page.url();
      await chat.reload();
      // The address may not name a conversation until it has loaded.
      simulation.beginVisit(models.find(({ conversation }) => address.includes(conversation.id)) ?? current);
    }),
  ];
}

function listAgentActions(simulation: Simulation, model: ConversationModel): Action[] {
  const { running, name } = model;
  if (!running) return [];
  const run = simulation.getRun(model);
  const createAnswerText = (): string => {
    const marker = model.createMarker('answer');
    model.answers.set(running.id, [...(model.answers.get(running.id) ?? []), marker]);
    model.runsWithRoundText.add(running.id);
    // Hermes WebUI withholds the last character of live text.
    return `${marker}. `;
  };
  const withRefresh = (ending: () => Promise<void>) => (): Promise<void> => {
    simulation.changed.add(model);
    return ending();
  };
  const finish = withRefresh(() => run.finish(createAnswerText()));
  const fail = withRefresh(() => {
    model.mayPause = true;
    return run.fail('The model fell over');
  });
  const callTool = (): Promise<void> => {
    model.runsWithRoundText.delete(running.id);
    return run.useTool('read_file', { path: model.createMarker('tool') });
  };
  // After an error in mid-text the agent backend stores the prompt twice, which would violate "Once" on any page.
  const canFail = backend === 'gateway' || !model.runsWithRoundText.has(running.id);
  return [
    ...createActionIf(true, `say ${name[0]}`, 4, [], () => run.say(createAnswerText())),
    ...createActionIf(true, `tool ${name[0]}`, 2, [], callTool),
    ...createActionIf(true, `finish ${name[0]}`, 4, ['read', 'start'], finish),
    ...createActionIf(canFail, `fail ${name[0]}`, 1, ['read'], fail),
  ];
}

function recordResolution(simulation: Simulation, held: HeldRequest, resolution: Resolution): void {
  if (resolution === 'release') return;
  for (const model of simulation.findModels(held)) {
    if (held.kind === 'read') model.hasFailedRead = true;
    if (held.kind !== 'start' && held.kind !== 'upload') continue;
    model.hasFailedSend = model.mayPause = true;
    model.hasUnconfirmedStart ||= held.phase === 'reply';
  }
}

function listNetworkActions(simulation: Simulation): Action[] {
  const { page } = simulation.fixtures.chat;
  const resolutions = simulation.held.flatMap((held, index) => {
    const { kind, phase } = held;
    const sameKindCount = simulation.held.slice(0, index).filter((other) => other.kind === kind).length;
    const createResolution = (resolution: Resolution, weight: number): Action[] =>
      createActionIf(
        weight,
        `${resolution} ${kind}${sameKindCount ? ` ${sameKindCount + 1}` : ''}`,
        weight,
        ['read'],
        () => {
          recordResolution(simulation, held, resolution);
          return page.evaluate(([index, resolution]) => probe.resolveHold(index, resolution), [
            index,
            resolution,
          ] as const);
        },
      );
    // Only a request that the server has not processed can be refused.
    return [
      ...createResolution('release', 3),
      ...createResolution('refuse', phase === 'request' ? 2 : 0),
      ...createResolution('drop', 1.5),
    ];
  });
  const hasRunningTurn = simulation.models.some((model) => model.running);
  return [
    ...resolutions,
    ...createActionIf(hasRunningTurn, 'cut', 1, ['stream'], () => page.evaluate(() => probe.cutStreams())),
  ];
}

/** Returns every action that the user, the agent or the network can perform next. */
export const listPossibleActions = (simulation: Simulation): Action[] => [
  ...listComposerActions(simulation),
  ...listRewriteActions(simulation),
  ...listNavigationActions(simulation),
  ...simulation.models.flatMap((model) => listAgentActions(simulation, model)),
  ...listNetworkActions(simulation),
];
