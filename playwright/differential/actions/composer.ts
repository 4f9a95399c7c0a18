import type { Client } from '../client.ts';
import { savedPromptText } from '../environment.ts';
import { type Action, defineClicks, hasTurn } from './action.ts';

const pngBase64 =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';

function createTextFile(text: string): { name: string; mimeType: string; buffer: Buffer } {
  return { name: `${text.replaceAll(' ', '-')}.txt`, mimeType: 'text/plain', buffer: Buffer.from(text) };
}

async function chooseFile(client: Client, file: ReturnType<typeof createTextFile>): Promise<void> {
  const [chooser] = await Promise.all([
    client.page.waitForEvent('filechooser'),
    client.clickControls('#btnAttach'),
  ]);
  await chooser.setFiles(file);
}

export const composerActions: Action[] = [
  {
    name: 'send',
    trigger: '#msg',
    weight: 45,
    weightDuringTurn: 15,
    controls: ['#btnSend'],
    play: (client, { text }) => client.submitText(`Prompt ${text}`),
  },
  {
    name: 'send with Enter',
    trigger: '#msg',
    weight: 6,
    async play({ page }, { text, pickItem }) {
      const prompts = [
        `  Padded ${text}\nsecond line `,
        `<b>${text}</b> & **ünï** 🙂`,
        `/var/log has ${text}`,
      ];
      await page.locator('#msg').fill(pickItem(prompts));
      await page.locator('#msg').press('Enter');
    },
  },
  {
    name: 'send a repeated prompt',
    trigger: '#msg',
    weight: 4,
    play: (client) => client.submitText('Alpha question 2'),
  },
  defineClicks('send the draft', ['#btnSend:not([data-action="stop"], [data-action="disabled"])'], {
    weight: 25,
    setup: ['attach a file'],
  }),
  {
    name: 'type',
    trigger: '#msg',
    weight: 8,
    play: ({ page }, { text }) => page.locator('#msg').fill(`Draft ${text}`),
  },
  {
    name: 'erase the draft',
    trigger: '#msg',
    weight: 2,
    setup: ['type'],
    play: ({ page }) => page.locator('#msg').fill(''),
  },
  defineClicks('stop', ['#btnSend[data-action="stop"]'], { weight: 10, setup: ['send'], isEnabled: hasTurn }),
  {
    name: 'attach a file',
    weight: 5,
    controls: ['#btnAttach', '#fileInput'],
    play: (client, { text }) => chooseFile(client, createTextFile(text)),
  },
  {
    name: 'attach an image',
    play: (client, { text }) =>
      chooseFile(client, {
        name: `${text.replaceAll(' ', '-')}.png`,
        mimeType: 'image/png',
        buffer: Buffer.from(pngBase64, 'base64'),
      }),
  },
  {
    name: 'drop a file',
    play: ({ page }, { text }) =>
      page.locator('#composerWrap').evaluate((target, text) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(
          new File([text], `${text.replaceAll(' ', '-')}.md`, { type: 'text/markdown' }),
        );
        target.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true, cancelable: true }));
      }, text),
  },
  defineClicks('remove a file', ['#attachTray button'], { weight: 4, setup: ['attach a file'] }),
  defineClicks('pick a suggestion', ['.suggestion'], { weight: 5, setup: ['new chat'] }),
  {
    name: 'complete a command',
    trigger: '#msg',
    controls: ['.cmd-item'],
    async play(client) {
      await client.page.locator('#msg').fill('/statu');
      await client.findControl('#cmdDropdown.open .cmd-item').waitFor();
      await client.page.locator('#msg').press('Tab');
    },
  },
  {
    name: 'save and insert a prompt',
    trigger: '#msg',
    controls: ['#btnSavedPrompts', '.saved-prompt-save-btn', '.saved-prompt-row', '.saved-prompt-delete'],
    async play(client) {
      await client.page.locator('#msg').fill(savedPromptText);
      await client.clickControls('#btnSavedPrompts', '.saved-prompt-save-btn');
      await client.waitUntilIdle();
      await client.clickControls('#btnSavedPrompts', '.saved-prompt-row');
    },
  },
  {
    name: 'reload',
    weight: 4,
    async play(client) {
      await client.page.reload();
      await client.waitUntilBooted();
    },
  },
];
