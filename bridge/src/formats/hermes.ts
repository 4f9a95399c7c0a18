import type { Format } from '../api/format.js';
import type { Message } from '../api/view.js';
import { defaultFormat, readChatMessage } from './default.js';

/**
 * The default format for a Hermes server, whose sessions can be imported from anywhere. It refuses no message, and
 * takes only a row's number in the session store for its id.
 */
export const hermesFormat: Format<Message> = {
  ...defaultFormat,
  name: 'hermes',
  readMessage(message) {
    const fields = readChatMessage(message);
    fields.id = '';
    return fields;
  },
};
