// The adapter knows none of these. Each makes a request that a test can hold, and then writes.

const askServer = () => post('session/rename', { session_id: S.session.session_id, title: S.session.title });

const afterRequest = (name, write) => ({
  name,
  async fn(text) {
    await askServer();
    await write(text);
  },
});

const COMMANDS = [
  afterRequest('echo', (text) => addRow('assistant', text)),

  afterRequest(
    'timer',
    (text) => new Promise((resolve) => setTimeout(() => resolve(addRow('assistant', text)), 1)),
  ),

  afterRequest('sleep', async (text) => {
    await new Promise((resolve) => setTimeout(resolve, 1));
    addRow('assistant', text);
  }),

  afterRequest('awaits', async (text) => {
    for (let count = 0; count < 500; count++) await undefined;
    addRow('assistant', text);
  }),

  afterRequest('chain', async (text) => {
    await api('api/auth/status');
    addRow('assistant', text);
  }),

  afterRequest('assign', (text) => {
    S.messages = [...S.messages, { role: 'assistant', content: text }];
    S.session.title = text;
    syncTopbar();
    renderMessages();
  }),

  afterRequest('scribble', (text) => {
    S.messages.push({ role: 'assistant', content: text });
    byId('msgInner').append(make('msg-body', text));
    history.replaceState(null, '', 'session/elsewhere');
  }),

  afterRequest('suggest', (text) => {
    byId('msg').value = text;
  }),
];
