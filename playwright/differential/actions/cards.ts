// The queue, approval and clarify cards, and the error banner.
import { type Action, defineClicks } from './action.ts';

const queueCard = '#queueCard.visible';
const twoQueued = { weight: 6, setup: ['send', '/queue', '/queue'] };
const approval = { weight: 8, setup: ['model requests approval'] };
const offScreenError = { weight: 10, setup: ['model fails off screen'] };
const question = { weight: 12, setup: ['model asks a question'], backend: 'agent' as const };

/** The page does not repaint the queue while the card has the focus, so each action ends with a click outside it. */
function defineQueueClick(name: string, selector: string): Action {
  const trigger = `${queueCard} ${selector}`;
  return {
    ...twoQueued,
    name,
    trigger,
    controls: [selector],
    play: (client) => client.clickControls(trigger, '#appTitlebarTitle'),
  };
}

export const cardActions: Action[] = [
  defineQueueClick('remove a queued message', '.queue-card-row > .queue-card-icon-btn'),
  defineQueueClick('combine the queue', '.queue-card-header .queue-card-btn'),
  defineQueueClick('clear the queue', '.queue-card-icon-btn[aria-label^="Clear all"]'),
  defineQueueClick('hide the queue', '.queue-card-icon-btn[aria-label^="Hide queue"]'),
  defineClicks('show the queue', ['#queuePill'], {
    async play(client) {
      await client.clickControls('#queuePill');
      // The page moves the focus into the card once it has opened.
      await client.waitUntilIdle();
      await client.clickControls('#appTitlebarTitle');
    },
    weight: 10,
    setup: ['hide the queue'],
  }),
  {
    ...twoQueued,
    name: 'edit a queued message',
    trigger: `${queueCard} .queue-card-text`,
    controls: ['.queue-card-text'],
    async play(client, { text, pickItem }) {
      await client.findControl('.queue-card-text').fill(`Requeued ${text}`);
      await client.page.keyboard.press(pickItem(['Enter', 'Enter', 'Escape']));
    },
  },
  {
    ...twoQueued,
    name: 'reorder the queue',
    trigger: `${queueCard} .queue-card-row + .queue-card-row`,
    async play(client) {
      await client.findControl('.queue-card-drag').dragTo(client.page.locator('.queue-card-row').first());
      await client.clickControls('#appTitlebarTitle');
    },
  },
  defineClicks('allow once', ['#approvalBtnOnce'], approval),
  defineClicks('allow for the session', ['#approvalBtnSession'], approval),
  // The agent would store the choice, and never ask again in a later seed.
  defineClicks('always allow', ['#approvalBtnAlways'], { ...approval, backend: 'gateway' }),
  defineClicks('deny', ['#approvalBtnDeny'], approval),
  defineClicks('skip all approvals', ['#approvalSkipAll'], approval),
  defineClicks('collapse the approval', ['#approvalCollapse'], { ...approval, weight: 3 }),
  defineClicks('dismiss the approval', ['.approval-dismiss'], { ...approval, weight: 3 }),
  defineClicks('turn approvals back on', ['#yoloPill'], { setup: ['/yolo'] }),
  defineClicks(
    'view an error from another conversation',
    ['#bgErrorBanner button:first-child'],
    offScreenError,
  ),
  defineClicks(
    'dismiss an error from another conversation',
    ['#bgErrorBanner button:last-child'],
    offScreenError,
  ),
  defineClicks('pick a choice', ['.clarify-choice:not(.other)'], question),
  defineClicks('collapse the question', ['#clarifyCollapse'], { ...question, weight: 3 }),
  {
    ...question,
    name: 'type an answer',
    trigger: '.clarify-choice.other',
    controls: ['#clarifyInput', '#clarifySubmit'],
    async play(client, { text }) {
      await client.clickControls('.clarify-choice.other');
      await client.findControl('#clarifyInput').fill(`Choice ${text}`);
      await client.clickControls('#clarifySubmit');
    },
  },
];
