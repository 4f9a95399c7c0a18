// Finds each conversation's mirror under any of its ids, routes view changes to it, and notifies subscribers.
import type { Format } from '../api/format.js';
import type { Message } from '../api/view.js';
import type { Effect, EventPayload } from '../engine/dispatcher.js';
import type { CoreEffect } from '../module/schema.js';
import { Mirror } from './mirror.js';

const VIEW_EFFECT_TYPE =
  /^(putRows|rekey|content|segments|layout|draft|outbox|artifacts|interactions|inputs|todos|evicted|renamed|exported)$/;

export interface MirrorRegistry {
  readonly mirrorsById: Map<string, Mirror>;
  /** Maps an id that has rotated to the conversation's next one. */
  readonly nextIds: Map<string, string>;
  /** Maps the completion callback of each export in progress to the getter of its mirror. */
  readonly pendingExports: Map<(error: string) => void, () => Mirror>;
  visibleMirror?: Mirror | undefined;
  getOrCreateMirror(id: string): Mirror;
  /** Runs several steps, and notifies subscribers once. */
  runBatch<Value>(runSteps: () => Value): Value;
  /** Applies an effect if it is a view change, and returns whether it was. */
  applyEffect(effect: CoreEffect, payload: EventPayload): boolean;
  appendToken(mirror: Mirror, target: Effect<'tokenAppended'>, token: string): void;
  resetMirrors(): void;
}

function notifyListeners(mirror: Mirror): void {
  for (const listener of mirror.listeners) {
    try {
      listener(mirror.view);
    } catch (error) {
      // A listener's error must not look like a failure of the call that changed the view.
      queueMicrotask(() => {
        throw error;
      });
    }
  }
}

export function createMirrorRegistry(files: Map<string, File>, format: Format<Message>): MirrorRegistry {
  const mirrorsById = new Map<string, Mirror>();
  const nextIds = new Map<string, string>();
  const changedMirrors = new Set<Mirror>();
  let batchDepth = 0;

  function registerMirror(mirror: Mirror): Mirror {
    mirrorsById.set(mirror.id, mirror);
    nextIds.delete(mirror.id);
    return mirror;
  }

  function getOrCreateMirror(id: string): Mirror {
    let currentId: string | undefined = id;
    while (currentId && !mirrorsById.has(currentId)) currentId = nextIds.get(currentId);
    return registerMirror(mirrorsById.get(currentId as string) ?? new Mirror(id, format));
  }

  function mergeMirror(source: Mirror, target: Mirror): void {
    source.retire(target);
    target.chat ??= source.chat;
    for (const listener of source.listeners) target.listeners.add(listener);
    if (registry.visibleMirror === source) registry.visibleMirror = target;
    changedMirrors.add(target);
  }

  /** Removes a mirror. One that is visible or has listeners is replaced by an empty one. */
  function resetMirror(mirror: Mirror): void {
    mirror.retire(mirror);
    mirrorsById.delete(mirror.id);
    if (mirror.listeners.size || mirror === registry.visibleMirror) {
      mergeMirror(mirror, getOrCreateMirror(mirror.id));
    }
  }

  function renameMirror(mirror: Mirror, { to, merged }: Effect<'renamed'>): void {
    // The empty id becomes free for the next new conversation. Any other id stays an alias.
    mirrorsById.delete(mirror.id);
    if (mirror.id) nextIds.set(mirror.id, to);
    if (merged) mergeMirror(mirror, getOrCreateMirror(to));
    else {
      const unused = mirrorsById.get(to);
      if (unused) mergeMirror(unused, mirror);
      mirror.id = to;
      changedMirrors.add(registerMirror(mirror));
    }
  }

  const registry: MirrorRegistry = {
    mirrorsById,
    nextIds,
    pendingExports: new Map(),
    getOrCreateMirror,

    runBatch(runSteps) {
      batchDepth++;
      try {
        return runSteps();
      } finally {
        if (!--batchDepth) {
          for (const mirror of changedMirrors) {
            if (changedMirrors.delete(mirror) && !mirror.successor) notifyListeners(mirror);
          }
        }
      }
    },

    applyEffect(effect, payload) {
      if (!VIEW_EFFECT_TYPE.test(effect.type)) return false;
      const mirror = getOrCreateMirror((effect as Effect<'putRows'>).conversation);
      if (effect.type === 'renamed') renameMirror(mirror, effect);
      else if (effect.type === 'exported') {
        for (const [finishExport, getMirror] of registry.pendingExports) {
          if (getMirror() === mirror) finishExport(effect.error);
        }
      } else if (effect.type === 'evicted' && effect.forgotten) {
        if (mirror === registry.visibleMirror) registry.visibleMirror = undefined;
        resetMirror(mirror);
      } else if (mirror.applyEffect(effect, payload, files)) changedMirrors.add(mirror);
      return true;
    },

    appendToken(mirror, target, token) {
      mirror.appendToken(target, token);
      if (batchDepth) changedMirrors.add(mirror);
      else notifyListeners(mirror);
    },

    resetMirrors() {
      for (const mirror of [...mirrorsById.values()]) resetMirror(mirror);
      registry.visibleMirror = undefined;
    },
  };
  return registry;
}
