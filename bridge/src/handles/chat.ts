import type { Chat } from '../api/chat.js';
import type { Message } from '../api/view.js';
import type { EventPayload } from '../engine/dispatcher.js';
import type { BackendMember, Engine } from '../engine/engine.js';
import { type Fields, isObject } from '../marshal/content.js';
import { validateDraftSize, validateInput } from '../marshal/validate.js';
import { TurnkeepError } from '../module/error.js';
import type { CoreEvent, EventNeed, EventStep, RecordFileInput } from '../module/schema.js';
import type { Mirror } from '../view/mirror.js';
import { createSend } from './send.js';
import { createStream } from './stream.js';
import { takeTicket } from './ticket.js';

export function getChat(engine: Engine, id: string): Chat {
  const mirror = engine.mirrors.getOrCreateMirror(id);
  mirror.chat ??= createChat(engine, mirror);
  return mirror.chat as Chat;
}

/** Registers files under new ids for `useFiles`. If that throws or returns a falsy value, they are unregistered. */
export function registerFiles<Value>(
  engine: Engine,
  files: readonly File[],
  useFiles: (descriptors: RecordFileInput[]) => Value,
): Value {
  validateInput(
    Array.isArray(files) && files.every((file) => file instanceof File),
    'An attachment must be a File',
  );
  const descriptors = files.map((file) => {
    const id = engine.createFileId();
    engine.files.set(id, file);
    return { id, name: file.name, type: file.type, size: file.size, lastModified: file.lastModified };
  });
  let value: Value | undefined;
  try {
    value = engine.runBatch(() => useFiles(descriptors));
    return value;
  } finally {
    if (!value) for (const { id } of descriptors) engine.files.delete(id);
  }
}

function createChat(engine: Engine, initialMirror: Mirror): Chat {
  let mirror = initialMirror;
  /** Returns the conversation's current mirror, after any merge or eviction. */
  const getMirror = (): Mirror => {
    while (mirror.successor) {
      mirror = mirror.successor === mirror ? engine.mirrors.getOrCreateMirror(mirror.id) : mirror.successor;
    }
    return mirror;
  };
  /** Extends `fields` into the event, since a copy is slow. Returns the id of any message or note that it created. */
  function stepEvent(type: CoreEvent['type'], fields: Fields = {}, payload?: EventPayload): string {
    validateDraftSize(fields.text);
    return engine.step(Object.assign(fields, { type, conversation: getMirror().id }) as CoreEvent, payload)
      ?.id as string;
  }
  const requireHistory = (need: EventNeed): void => void stepEvent('requestRows', { need });
  const moveMessage = (message: string, step: EventStep): void =>
    void stepEvent('advanceMessage', { message, step });
  const { pendingExports } = engine.mirrors;
  let exportPromise: Promise<Message[]> | undefined;

  const chat: Omit<Chat, BackendMember> & { __proto__: object } = {
    __proto__: engine.chatPrototype,
    get id() {
      return getMirror().id;
    },
    get view() {
      return getMirror().view;
    },
    subscribe(listener) {
      validateInput(typeof listener === 'function', 'A listener must be a function');
      getMirror().listeners.add(listener);
      return () => void getMirror().listeners.delete(listener);
    },

    ticket: (kind = 'page') => takeTicket(engine, getMirror().id, kind),
    load: (need = 'newest') => requireHistory(need),
    export() {
      exportPromise ??= new Promise<Message[]>((resolve, reject) => {
        const finishExport = (error: string): void => {
          pendingExports.delete(finishExport);
          if (error) reject(new TurnkeepError('export', error));
          else resolve(getMirror().listTurnMessages());
        };
        pendingExports.set(finishExport, getMirror);
        requireHistory('export');
      }).finally(() => {
        exportPromise = undefined;
      });
      return exportPromise;
    },
    showArtifacts: (shown) => requireHistory(shown ? 'showArtifacts' : 'hideArtifacts'),

    draft: {
      edit(text, base) {
        validateInput(typeof text === 'string', 'A draft must be a string');
        validateDraftSize(base);
        stepEvent('edit', { text, base, late: base !== undefined }, { text });
      },
      attach: (attachment) =>
        void registerFiles(engine, [attachment], ([file]) => {
          stepEvent('attach', { file });
          return getMirror().draftFiles.findLast(({ id }) => id === file?.id);
        }),
      detach(attachment) {
        const descriptor = getMirror().draftFiles.find(({ id }) => engine.files.get(id) === attachment);
        if (descriptor) stepEvent('detach', { file: descriptor.id });
      },
    },
    hold: (content) =>
      registerFiles(engine, content?.files ?? [], (descriptors) => {
        validateDraftSize(content?.text);
        const text = (content ?? chat.view.draft).text ?? '';
        const files = content ? descriptors : getMirror().draftFiles.filter(({ id }) => id);
        const id = stepEvent('hold', { content: content && { text, files } });
        // No view shows custody, so only a record can restore it after a trap.
        stepEvent('flush');
        return createSend(engine, getMirror, { id, text, files });
      }),
    send: () =>
      engine.runBatch(() => {
        const send = chat.hold();
        send.post().catch(() => {});
        return send;
      }),
    stop: () => void stepEvent('stop'),
    stream(streamId) {
      validateInput(typeof streamId === 'string', 'A stream id must be a string');
      return createStream(engine, getMirror, streamId);
    },

    outbox: {
      edit: (message, text) => void stepEvent('editQueued', { message, text }),
      move: (message, index) => void stepEvent('moveQueued', { message, index }),
      combine: (messages, text) => void stepEvent('combine', { messages, text }),
      sendNow: (message) => moveMessage(message, 'sendNow'),
      restore: (message) => moveMessage(message, 'recall'),
      discard: (message) => moveMessage(message, 'discard'),
      resume: () => void stepEvent('resume'),
    },

    note(message, command, kind) {
      validateInput(isObject(message), 'A note must be an object');
      const text = kind && engine.format.readMessage(message)?.text;
      return stepEvent(
        'note',
        { json: JSON.stringify(message), command, kind, text, nowMs: Date.now() },
        { message },
      );
    },
    removeNote: (id) => void stepEvent('removeNote', { id }),
    answered: (id, state) => void stepEvent('commandAnswered', { id, state }),
    observe: (evidence) => void stepEvent('agentObserved', { ...evidence, nowMs: Date.now() }),

    rename: (to) => void stepEvent('rename', { to }),
    delete() {
      const { id } = chat;
      stepEvent('delete');
      engine.driver?.onDelete(id);
    },
  };
  return chat as Omit<Chat, BackendMember> as Chat;
}
