import type { Client } from '../client.ts';
import { type Action, defineClicks } from './action.ts';

const getRowButton = (handler: string): string => `.msg-action-btn[onclick^="${handler}"]`;
const cardHeader = '.tool-card-header, .thinking-card-header';
/** A closed group clips its content and does not hide it. */
const outsideClosedGroup = ':not([aria-expanded="false"] ~ * *)';
const turnHeader = '[data-transparent-turn-toggle-bound] .msg-role';
const editButton = getRowButton('editMessage');
const forkButton = getRowButton('forkFromMessage');
/** Command rows are left out, because Turnkeep keeps them longer than stock does. */
const promptRow = '.msg-row[data-role="user"]:not([data-raw-text^="/"])';
const selectableText = `${promptRow} .msg-body`;

async function editPrompt(client: Client, text: string, closingButton: string): Promise<void> {
  await client.clickControls(editButton);
  // The page refuses an edit while a turn runs. Otherwise it moves the caret in the next frame.
  if (client.heldTurn) return;
  await client.page.locator('.msg-edit-area:focus').fill(`Edited ${text}`);
  await client.clickControls(closingButton);
}

function defineSelection(name: string, button: string): Action {
  return {
    name,
    weight: 2,
    trigger: selectableText,
    controls: [button],
    async play(client) {
      // The button appears beside the selection, and does not move with it.
      await client.findControl(selectableText).evaluate((text) => text.scrollIntoView({ block: 'center' }));
      await client.waitUntilIdle();
      await client.findControl(selectableText).selectText();
      await client.clickControls(button);
    },
  };
}

export const transcriptActions: Action[] = [
  {
    name: 'edit the last prompt',
    weight: 4,
    trigger: editButton,
    controls: ['.msg-edit-area', '.msg-edit-send'],
    play: (client, { text }) => editPrompt(client, text, '.msg-edit-send'),
  },
  {
    name: 'cancel an edit',
    trigger: editButton,
    controls: ['.msg-edit-cancel'],
    play: (client, { text }) => editPrompt(client, text, '.msg-edit-cancel'),
  },
  defineClicks('regenerate', [getRowButton('regenerateResponse')], { weight: 5 }),
  defineClicks('fork from the last row', [forkButton], { weight: 2 }),
  defineClicks('fork from the last prompt', [`${promptRow} ${forkButton}`]),
  defineClicks('copy a row', [`${promptRow} .msg-copy-btn`], { controls: ['.msg-copy-btn'] }),
  defineClicks('copy code', ['.code-copy-btn']),
  defineClicks('copy the id on the status card', ['.status-card-session-copy'], { setup: ['/status'] }),
  defineClicks('jump to the response', ['.msg-question-jump-btn']),
  defineClicks('toggle a worklog', ['.tool-worklog-summary, .tool-call-group-summary'], { weight: 3 }),
  defineClicks('toggle a card', [`:is(${cardHeader})${outsideClosedGroup}`], {
    controls: [cardHeader],
    weight: 2,
    setup: ['toggle a worklog'],
  }),
  defineClicks('toggle a group of tools', ['.tool-group-head'], { weight: 3, setup: ['toggle a worklog'] }),
  defineClicks('copy reasoning', [`.thinking-copy-btn${outsideClosedGroup}`], {
    controls: ['.thinking-copy-btn'],
    setup: ['toggle a worklog'],
  }),
  // Only the transparent display mode has these.
  defineClicks('expand or collapse all events', ['.transparent-event-control'], { weight: 10 }),
  defineClicks('copy an event', ['.transparent-event-copy'], { weight: 10 }),
  {
    name: 'switch the detail of an event',
    weight: 10,
    trigger: '.transparent-event-control',
    controls: ['.transparent-detail-mode'],
    async play(client) {
      await client.clickControls('.transparent-event-control:text-is("Expand all")');
      if (await client.findControl('.transparent-detail-mode').isVisible())
        await client.findControl('.transparent-detail-mode').dispatchEvent('click');
    },
  },
  defineClicks('collapse a turn and reopen it', [turnHeader, turnHeader], {
    weight: 8,
    controls: ['.msg-role'],
  }),
  defineClicks('toggle error details', ['#msgInner summary'], { weight: 3, setup: ['model fails'] }),
  defineClicks('jump to the end', ['#scrollToBottomBtn'], { weight: 3, setup: ['jump to the start'] }),
  defineClicks('load older rows', ['#loadOlderIndicator'], { weight: 8, setup: ['open Long'] }),
  defineClicks('jump to the start', ['#jumpToSessionStartBtn'], { weight: 3, setup: ['open Long'] }),
  {
    name: 'jump by the outline',
    trigger: '#outlineToggleBtn',
    controls: ['.outline-entry', '.outline-close-btn'],
    isEnabled: ({ conversationName }) => conversationName === 'Long',
    setup: ['open Long'],
    weight: 3,
    async play(client) {
      await client.clickControls('#outlineToggleBtn');
      await client.waitUntilIdle();
      if (await client.findControl('.outline-entry').isVisible()) {
        await client.page.locator('.outline-entry').first().click();
      }
      await client.clickControls('.outline-close-btn');
    },
  },
  defineSelection('reply with a selection', '#selectedTextReplyBtn'),
  defineSelection('refine a selection', '#selectedTextRefineBtn'),
  defineClicks('remove a quote', ['.selection-chip-remove'], {
    weight: 3,
    setup: ['reply with a selection'],
  }),
  {
    name: 'rename a quote',
    weight: 3,
    trigger: '.selection-chip-name',
    controls: ['.selection-chip-edit'],
    setup: ['reply with a selection'],
    async play(client, { text }) {
      await client.clickControls('.selection-chip-name');
      await client.findControl('.selection-chip-edit').fill(text);
      await client.page.keyboard.press('Enter');
    },
  },
];
