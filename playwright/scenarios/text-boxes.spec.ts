// Every text box is a draft, and belongs to the conversation in which its input began.
import { alphaRows, expect, expectUntouched, test } from '../support/fixtures.ts';

test("a prompt's edit survives a switch and a reload", async ({ chat, turns, agent, alpha, beta }) => {
  await chat.visit(alpha);
  await chat.beginPromptEdit('Reworded');
  await chat.open(beta);
  await expectUntouched(chat, beta);
  await expect(chat.editBox).toHaveCount(0);
  await chat.open(alpha);
  await expect(chat.editBox).toHaveValue('Reworded');
  await chat.reload();
  await expect(chat.editBox).toHaveValue('Reworded');
  await chat.editBox.press('Enter');
  await turns.finish(await agent.nextRun(alpha), 'New answer');
  await expect(chat.rows).toHaveText(['Reworded', 'New answer']);
  await chat.expectDraft('');
});

test('a cancelled edit stays closed', async ({ chat, alpha, beta }) => {
  await chat.visit(alpha);
  await chat.beginPromptEdit('Reworded');
  await chat.editBox.press('Escape');
  await chat.open(beta);
  await chat.open(alpha);
  await expect(chat.rows).toHaveText(alphaRows);
  await chat.expectDraft('');
});

test('an edit whose prompt another tab removes goes to the composer', async ({ chat, openTab, alpha }) => {
  await chat.visit(alpha);
  await chat.beginPromptEdit('Reworded');
  const second = await openTab(alpha);
  await expect(second.editBox).toHaveValue('Reworded');
  await second.clear();
  await chat.expectDraft('Reworded');
  await expect(chat.unsent).toHaveCount(0);
});

test('a queued message waits while it is edited, and goes with its new text', async ({
  chat,
  turns,
  agent,
  network,
  alpha,
}) => {
  await chat.visit(alpha);
  const run = await turns.start(alpha, 'First');
  await chat.enqueue('Deploy to prod');
  await chat.beginQueuedEdit('Deploy to prod', 'Deploy to staging');
  await turns.finish(run, 'Done');
  await network.settle();
  expect(await agent.prompts(alpha)).toEqual(['First']);
  await chat.page.keyboard.press('Enter');
  expect((await agent.nextRun(alpha)).prompt).toMatch(/Deploy to staging$/);
});

test("a queued message's edit survives a reload", async ({ chat, turns, agent, network, alpha }) => {
  await chat.visit(alpha);
  const run = await turns.start(alpha, 'First');
  await chat.enqueue('Deploy to prod');
  await chat.beginQueuedEdit('Deploy to prod', 'Deploy to staging');
  await chat.reload();
  await turns.finish(run, 'Done');
  await expect(chat.page.getByText(/(Waiting for|you have saved) your edit/)).toBeVisible();
  await network.settle();
  expect(await agent.prompts(alpha)).toEqual(['First']);
  await chat.queuedEditBox.press('Enter');
  expect((await agent.nextRun(alpha)).prompt).toMatch(/Deploy to staging$/);
});

test('a file that is picked after a switch goes to the conversation whose picker it was', {
  tag: '@app-only',
}, async ({ chat, page, alpha, beta }) => {
  await chat.visit(alpha);
  const [picker] = await Promise.all([
    page.waitForEvent('filechooser'),
    page.getByText('Attach', { exact: true }).click(),
  ]);
  await chat.open(beta);
  await picker.setFiles({ name: 'notes.txt', mimeType: 'text/plain', buffer: Buffer.from('text') });
  await chat.expectDraft('');
  await chat.open(alpha);
  await chat.expectDraft('', 'notes.txt');
});

test.describe('dictation', { tag: '@hermes-only' }, () => {
  test('speech that is recognized after a switch', async ({ chat, page, network, alpha, beta }) => {
    network.answer(
      { name: 'capability', matches: (request) => request.url().includes('transcribe/') },
      () => ({}),
    );
    await page.addInitScript(() => {
      class Recognition {
        start() {
          Object.assign(window, { recognition: this });
        }
      }
      Object.assign(window, { SpeechRecognition: Recognition, webkitSpeechRecognition: Recognition });
    });
    await chat.visit(alpha);
    await chat.type('Please ');
    await page.locator('#btnMic').click();
    await page.waitForFunction('window.recognition');
    await chat.open(beta);
    await page.evaluate(`
      recognition.onresult({ resultIndex: 0, results: [Object.assign([{ transcript: 'read it' }], { isFinal: true })] });
      recognition.onend()`);
    await expectUntouched(chat, beta);
    await chat.open(alpha);
    await chat.expectDraft('Please read it');
  });

  test('a recording that is transcribed after a switch', async ({ chat, page, network, alpha, beta }) => {
    const transcription = {
      name: 'transcribe',
      matches: (request) => request.url().endsWith('api/transcribe'),
    };
    network.answer(transcription, () => ({ transcript: 'read it' }));
    const hold = network.holdRequest(transcription);
    await page.addInitScript(() => {
      if (window !== window.top) return;
      localStorage.setItem('mic_force_mediarecorder', '1');
      class Recorder {
        static isTypeSupported = () => true;
        state = 'inactive';
        declare ondataavailable: (event: object) => void;
        declare onstop: () => void;
        start() {
          this.state = 'recording';
        }
        stop() {
          this.state = 'inactive';
          this.ondataavailable({ data: new Blob(['audio']) });
          setTimeout(() => this.onstop());
        }
      }
      Object.assign(window, {
        MediaRecorder: Recorder,
        SpeechRecognition: undefined,
        webkitSpeechRecognition: undefined,
      });
      navigator.mediaDevices.getUserMedia = async () => new MediaStream();
    });
    await chat.visit(alpha);
    await chat.type('Please');
    await page.locator('#btnMic').click();
    await page.locator('#btnMic.recording').click();
    await hold.reached();
    await chat.open(beta);
    await hold.release();
    await expectUntouched(chat, beta);
    await chat.open(alpha);
    await chat.expectDraft('Please read it');
  });
});
