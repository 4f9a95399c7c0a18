import type { Send } from '../api/chat.js';
import type { Effect } from '../engine/dispatcher.js';
import type { Engine } from '../engine/engine.js';
import { marshalFailure } from '../marshal/failure.js';
import { RECEIPT_TYPE } from '../marshal/receipt.js';
import { validateInput } from '../marshal/validate.js';
import { TurnkeepError } from '../module/error.js';
import type { CoreEvent, EventStep, RecordFileInput } from '../module/schema.js';

/** Creates the page's handle on a message in custody. `getConversation` follows a change of id. */
export function createSend(
  engine: Engine,
  getConversation: () => { id: string },
  message: {
    id: string;
    text: string;
    options?: string;
    key?: string | undefined;
    files: readonly RecordFileInput[];
  },
): Send {
  const { id, text } = message;
  const { epoch } = engine;
  const files = message.files.map((file) => engine.files.get(file.id as string) as File);
  // After a restart the new machine has taken custody over, and reads the outcome from the server.
  const stepInMachine = engine.bindToMachine(
    (fields: object) => ({ conversation: getConversation().id, message: id, ...fields }) as CoreEvent,
  );
  let hasOutcome = false;
  let isPosted = false;
  let { key } = message;

  const stepEvent = (fields: object, isOutcome = false): Effect<'answer'> | undefined =>
    engine.runBatch(() => {
      if (hasOutcome) throw new TurnkeepError('spent', 'This send already has its outcome');
      let answer: Effect<'answer'> | undefined;
      try {
        answer = stepInMachine(fields);
      } catch (error) {
        // The conversation was deleted, or another tab took custody over. The caller made no error.
        if (!isOutcome || (error as TurnkeepError).code !== 'spent') throw error;
      }
      hasOutcome = isOutcome;
      return answer;
    });
  const moveMessage = (step: EventStep, detail?: string, request?: string, promptId?: string): void =>
    void stepEvent(
      { type: 'advanceMessage', step, text: detail, key, request, promptId },
      step !== 'prepare' && step !== 'post',
    );

  return {
    text,
    files,
    options: JSON.parse(message.options || 'null'),
    async upload<Receipt>(uploadFile: (file: File) => Promise<Receipt>): Promise<Receipt[]> {
      moveMessage('prepare');
      const receipts: Receipt[] = [];
      for (const [index, descriptor] of message.files.entries()) {
        const file = files[index];
        if (!file) throw new Error(`${descriptor.name} was not kept on this device`);
        const receipt =
          descriptor.receipt ||
          (file.type === RECEIPT_TYPE ? await file.text() : JSON.stringify((await uploadFile(file)) ?? null));
        stepEvent({ type: 'uploaded', file: descriptor.id, receipt });
        receipts.push(JSON.parse(receipt));
      }
      return receipts;
    },
    async post(wireText = text, startMessage = undefined) {
      key = startMessage?.key;
      moveMessage(
        'post',
        wireText,
        key && JSON.stringify([getConversation().id, startMessage]),
        startMessage?.promptId,
      );
      isPosted = true;
      engine.step({ type: 'flush' });
      const isAccepted = await engine.records.waitForMessageWrite(id);
      if (epoch !== engine.epoch) throw new Error('The core was restarted before the message was sent');
      if (!isAccepted) throw new TurnkeepError('spent', 'Another tab has taken over this send');
    },
    accepted: (started) => void stepEvent({ ...started, type: 'accept' }, true),
    // There is no answer if this machine no longer has custody.
    failed: (error) =>
      stepEvent({ type: 'advanceMessage', failure: marshalFailure(error) }, true)?.disposition ||
      (key ? 'retrying' : isPosted ? 'unconfirmed' : 'returned'),
    submit(options) {
      validateInput(hasOutcome || !isPosted, 'A posted message cannot be submitted');
      moveMessage('submit', JSON.stringify(options));
    },
    discard: () => moveMessage('discard'),
  };
}
