// A chat page on either backend. The query names the protocol and what its server has, and the hash the conversation.
import { createCore } from 'turnkeep';
import { connect } from 'turnkeep/backend';
import { PROTOCOLS } from '../../../bridge/test/servers/protocols.mjs';

const query = new URLSearchParams(location.search);
const { format, createBackend } = PROTOCOLS[query.get('protocol')];
const core = await createCore({ format, module: '/turnkeep.wasm' });
const isPersistent = query.has('persistent');
const backend = createBackend(core, query.get('endpoint'), {
  hasHistory: isPersistent,
  isResumable: isPersistent,
});
connect(core, backend);

document.body.innerHTML = `<h1></h1><ol id="rows"></ol><p id="errors"></p><p id="queue"></p><p id="files"></p>
  <textarea></textarea><input type="file"><button id="send">Send</button><button id="stop">Stop</button>
  <button id="approve">Approve</button>`;
const findElement = (selector) => document.querySelector(selector);
let chat;
let unsubscribe;

function renderView({ rows, draft, queue, busy, interactions }) {
  const texts = rows
    .map((row) => format.readMessage(row.message))
    .filter(({ role, text }) => role !== 'tool' && text);
  findElement('#rows').replaceChildren(
    ...texts.map(({ text }) => Object.assign(document.createElement('li'), { textContent: text })),
  );
  findElement('#errors').textContent = rows.map(({ error }) => error ?? '').join('');
  findElement('#queue').textContent = queue
    .map(({ text, paused }) => `${text}${paused ? ' (paused)' : ''}`)
    .join();
  findElement('#files').textContent = draft.files.map(({ name }) => name).join();
  findElement('textarea').value = draft.text;
  findElement('#stop').hidden = !busy;
  findElement('#approve').hidden = !interactions.length;
}

function openChat() {
  unsubscribe?.();
  chat = core.open(location.hash.slice(1));
  unsubscribe = chat.subscribe(renderView);
  renderView(chat.view);
  findElement('h1').textContent = chat.id;
}

findElement('textarea').oninput = ({ target }) => chat.draft.edit(target.value);
findElement('input').onchange = ({ target }) => chat.draft.attach(target.files[0]);
findElement('#send').onclick = () => chat.hold().submit();
findElement('#stop').onclick = () => chat.stop();
findElement('#approve').onclick = () => chat.respond(chat.view.interactions[0].id, { approved: true });
addEventListener('hashchange', openChat);
Object.assign(window, { core, backend });
openChat();
