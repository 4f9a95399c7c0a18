import { expect, test } from './api.ts';

test('a draft keeps the fields that a save omits', async ({ api, chat }) => {
  const save = async (fields) => (await api.post('session/draft', { session_id: chat.id, ...fields })).body;
  const files = [{ name: 'a.txt', size: 3, anything: [true] }];
  expect((await api.read(chat)).composer_draft).toEqual({});
  expect(await save({ text: 'hello' })).toEqual({ ok: true, draft: { text: 'hello' } });
  expect((await save({ files })).draft).toEqual({ text: 'hello', files });
  expect((await save({ text: '' })).draft).toEqual({ text: '', files });
  expect((await save({ text: '', files })).unchanged).toBe(true);
  expect((await api.read(chat, { messages: 0 })).composer_draft).toEqual({ text: '', files });
});

test('a draft is silently cut to 50,000 code points and 50 files', async ({ api, chat }) => {
  const fields = { session_id: chat.id, text: '😀'.repeat(50_001), files: Array(51).fill({}) };
  const { draft } = (await api.post('session/draft', fields)).body;
  expect(draft).toEqual({ text: '😀'.repeat(50_000), files: Array(50).fill({}) });
});

test('an upload gets a safe name that is not taken', async ({ api, chat }) => {
  const upload = (name, id = chat.id) => {
    const form = new FormData();
    form.set('session_id', id);
    if (name) form.set('file', new File(['abc'], name));
    return api.post('upload', form);
  };
  expect((await upload('my café.png')).body).toEqual({
    filename: 'my_café.png',
    path: expect.stringMatching(/^\/.*\/my_café\.png$/),
    size: 3,
    mime: 'image/png',
    is_image: true,
  });
  expect((await upload('my café.png')).body.filename).toBe('my_café-1.png');
  expect((await upload('notes.txt')).body).toMatchObject({ mime: 'text/plain', is_image: false });
  expect((await upload('')).status).toBe(400);
  expect((await upload('a.txt', 'absent')).status).toBe(404);
});
