// The entry `turnkeep`.
import type { Core, Options } from './api/core.js';
import type { Format } from './api/format.js';
import type { Message } from './api/view.js';
import { createEngine } from './engine/engine.js';
import { defaultFormat } from './formats/default.js';
import { getChat, registerFiles } from './handles/chat.js';
import type { CoreInternals } from './handles/internals.js';
import { createSend } from './handles/send.js';
import { createTicket } from './handles/ticket.js';
import { validateDraftSize, validateInput } from './marshal/validate.js';
import { loadModule } from './module/load.js';
import { recoverMachine } from './recovery.js';

export type * from './api/actions.js';
export type * from './api/backend.js';
export type * from './api/chat.js';
export type * from './api/core.js';
export type * from './api/format.js';
export type * from './api/result.js';
export type * from './api/view.js';
export { textOf } from './marshal/content.js';
export { TurnkeepError } from './module/error.js';

export async function createCore<HostMessage = Message>(
  options: Options<HostMessage> = {},
): Promise<Core<HostMessage>> {
  // The bridge only passes a format's messages on, so it types all of them as `Message`.
  const format = (options.format ?? defaultFormat) as Format<Message>;
  for (const name of ['readMessage', 'createPrompt', 'createAnswer'] as const) {
    validateInput(typeof format[name] === 'function', `A format needs a ${name} function`);
  }
  const [module, profile] = await Promise.all([loadModule(options.module), options.profile]);
  const engine = createEngine(module, {
    format,
    fileTools: options.fileTools,
    profile: profile ?? 'default',
    isDurable: options.storage !== false && 'document' in globalThis,
    reportProblem: options.onProblem ?? (({ code, error }) => console.warn(`Turnkeep: ${code}:`, error)),
    recoverMachine,
  });
  const { records } = engine;
  await records.loadRecords();

  const core: Core & { internals: CoreInternals } = {
    internals: { engine, validateInput, validateDraftSize, createTicket, createSend, registerFiles },
    open(id = '', { rows } = {}) {
      const chat = core.chat(id);
      engine.openConversation(chat.id, rows);
      return chat;
    },
    chat(id = '') {
      validateInput(typeof id === 'string', 'A conversation id must be a string');
      return getChat(engine, id);
    },
    setOnline(online) {
      engine.step({ type: 'online', online });
      engine.isOnline = online;
    },
    batch: engine.runBatch,
    switchProfile(name) {
      validateInput(typeof name === 'string', 'A profile must be a string');
      engine.runBatch(() => {
        engine.step({ type: 'flush' });
        engine.resetMachine();
        records.restoreProfile(name);
        engine.driver?.onReset('switchProfile');
      });
      return Promise.resolve();
    },
    signOut: () => records.clearRecords(),
    close() {
      engine.step({ type: 'flush' });
      engine.stopWork();
      engine.driver?.close();
      return records.close();
    },
  };
  return core as unknown as Core<HostMessage>;
}
