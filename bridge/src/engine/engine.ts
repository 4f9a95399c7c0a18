// Steps the module, and routes its effects: view changes to mirrors, the rest to storage, timers and the driver.
import type { RewriteKind } from '../api/actions.js';
import type { FileTool, Problem } from '../api/core.js';
import type { Format } from '../api/format.js';
import type { Message } from '../api/view.js';
import type { TurnkeepError } from '../module/error.js';
import type { Module } from '../module/load.js';
import type { CoreEffect, CoreEvent } from '../module/schema.js';
import { createRecords, type Records, type RecordsHost } from '../storage/records.js';
import type { Mirror } from '../view/mirror.js';
import { createMirrorRegistry, type MirrorRegistry } from '../view/mirror-registry.js';
import type { Effect, EventPayload } from './dispatcher.js';
import { createTimers } from './timers.js';

/** The members of a chat that `connect` adds, because only a backend can act on them. */
export type BackendMember = RewriteKind | 'respond' | 'inputs';

/** Makes the requests that the core asks for. */
export interface Driver {
  /** What the core is told that the backend can do. */
  abilities: { connected: true; savesDrafts: boolean; listsWorkspace: boolean };
  /** Steps a result or a stream event, with the fields of `payload` that need a backend. */
  step(event: CoreEvent, payload: EventPayload): Effect<'answer'> | undefined;
  performEffect(effect: CoreEffect): void;
  /** Closes all streams and ends all rewrites. */
  stopWork(): void;
  onReset(reason: 'signOut' | 'switchProfile'): void;
  onDelete(id: string): void;
  close(): void;
}

export interface EngineOptions {
  format: Format<Message>;
  fileTools: readonly FileTool[] | undefined;
  profile: string;
  isDurable: boolean;
  reportProblem(problem: Problem): void;
  /** Refills a new machine after a trap. */
  recoverMachine(engine: Engine): void;
}

export interface Engine extends RecordsHost {
  readonly module: Module;
  readonly format: Format<Message>;
  /** Whether records are kept in IndexedDB. */
  readonly isDurable: boolean;
  readonly mirrors: MirrorRegistry;
  /** Every chat inherits from this, and so gains its backend members whenever `connect` is called. */
  readonly chatPrototype: object;
  records: Records;
  driver?: Driver;
  isOnline: boolean;
  /** Counts machines. Work that began in an earlier epoch is ignored. */
  epoch: number;
  runBatch: MirrorRegistry['runBatch'];
  /** Returns the event's effects, and performs none. */
  queryModule(event: CoreEvent): CoreEffect[];
  /** A token must be given its `mirror`, which spares it the lookup. */
  step(event: CoreEvent, payload?: EventPayload, mirror?: Mirror): Effect<'answer'> | undefined;
  createFileId(): string;
  openConversation(conversation: string, rowCount?: number): void;
  configureMachine(): void;
  /** Starts an empty machine. With `refill`, files and id aliases are kept for it to use. */
  resetMachine(refill?: () => void): void;
  recoverMachine(): void;
  /** Ends all timers, streams and exports. */
  stopWork(): void;
}

export function createEngine(module: Module, options: EngineOptions): Engine {
  const files = new Map<string, File>();
  const mirrors = createMirrorRegistry(files, options.format);
  const { runBatch } = mirrors;
  let tabId = '';
  let fileCount = 0;
  let isRecovering = false;

  function queryModule(event: CoreEvent): CoreEffect[] {
    try {
      return module.step(event);
    } catch (error) {
      if ((error as TurnkeepError).code === 'trap' && !isRecovering) {
        engine.recoverMachine();
        engine.reportProblem({ code: 'trap', error });
      }
      throw error;
    }
  }

  function step(event: CoreEvent, payload: EventPayload = {}, mirror?: Mirror): Effect<'answer'> | undefined {
    const effects = queryModule(event);
    const first = effects[0];
    if (first?.type !== 'tokenAppended') return routeEffects(effects, payload);
    // No effect that follows a token is a view change.
    if (effects.length > 1) routeEffects(effects, payload);
    mirrors.appendToken(mirror as Mirror, first, payload.text ?? '');
    return;
  }

  const routeEffects = (effects: CoreEffect[], payload: EventPayload): Effect<'answer'> | undefined =>
    runBatch(() => {
      // The other effects may step again, so all view changes are applied first.
      const otherEffects = effects.filter((effect) => {
        const isViewChange = mirrors.applyEffect(effect, payload);
        payload.onEffect?.(effect);
        return !isViewChange;
      });
      const writes = otherEffects.filter((effect) => effect.type === 'store');
      if (writes.length) engine.records.writeRecords(writes);
      for (const effect of otherEffects) {
        if (effect.type === 'setTimer') timers.scheduleTimer(effect);
        else if (effect.type === 'fileReleased') files.delete(effect.file);
        else if (effect.type === 'watchTab') engine.records.watchTab(effect.tab);
        else engine.driver?.performEffect(effect);
      }
      return otherEffects.find((effect) => effect.type === 'answer');
    });

  function initializeMachine(): void {
    // Unlike `randomUUID`, this is available in an insecure context.
    tabId = crypto.getRandomValues(new Uint32Array(2)).join('');
    engine.records.setTabId(tabId);
    engine.configureMachine();
  }

  const engine = {
    format: options.format,
    isDurable: options.isDurable,
    reportProblem: options.reportProblem,
    module,
    mirrors,
    chatPrototype: {},
    files,
    isOnline: true,
    epoch: 0,
    runBatch,
    queryModule,
    step,

    bindToMachine(createEvent) {
      const { epoch } = engine;
      return (value) => {
        const event = epoch === engine.epoch && createEvent(value);
        return event ? step(event) : undefined;
      };
    },

    createFileId: () => `${tabId}.f${++fileCount}`,

    openConversation: (conversation, rowCount) =>
      runBatch(() => {
        step({ type: 'open', conversation, rows: rowCount });
        mirrors.visibleMirror = mirrors.getOrCreateMirror(conversation);
      }),

    configureMachine() {
      const { driver, isOnline } = engine;
      step({
        type: 'configure',
        tab: tabId,
        ...driver?.abilities,
        stores: true,
        fileTools: options.fileTools,
      });
      step({ type: 'online', online: isOnline });
    },

    resetMachine: (refill) =>
      runBatch(() => {
        engine.stopWork();
        module.restart();
        mirrors.resetMirrors();
        initializeMachine();
        if (refill) refill();
        else {
          files.clear();
          mirrors.nextIds.clear();
        }
      }),

    recoverMachine() {
      isRecovering = true;
      try {
        options.recoverMachine(engine);
      } finally {
        isRecovering = false;
      }
    },

    stopWork() {
      engine.epoch++;
      engine.driver?.stopWork();
      timers.cancelTimers();
      for (const finishExport of mirrors.pendingExports.keys()) finishExport('the core was restarted');
    },
  } as Engine;
  const timers = createTimers(engine);
  engine.records = createRecords(engine, options.profile, options.isDurable);
  initializeMachine();
  return engine;
}
