import type { JSX } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Chat } from 'turnkeep';
import { reasonOf } from '../ui/notice.ts';
import { call, query } from '../wire/index.ts';
import { useView } from './hooks.ts';

function Preview({ chat, path }: { chat: Chat; path: string }): JSX.Element {
  const [content, setContent] = useState('Loading…');
  useEffect(() => {
    call<{ content: string }>(`api/file${query({ session_id: chat.id, path })}`).then(
      (file) => setContent(file.content),
      (error) => setContent(`Could not read this file: ${reasonOf(error)}`),
    );
  }, [chat, path]);
  return (
    <section class="preview" aria-label="Preview">
      <h3>{path}</h3>
      <pre>{content}</pre>
    </section>
  );
}

export function Artifacts({ chat, jumpTo }: { chat: Chat; jumpTo(index: number): void }): JSX.Element {
  const { items, complete } = useView(chat, (view) => view.artifacts);
  const [previewPath, setPreviewPath] = useState<string>();
  const preview = items.find(({ path, openable }) => openable && path === previewPath);
  useLayoutEffect(() => {
    chat.showArtifacts(true);
    return () => chat.showArtifacts(false);
  }, [chat]);
  // The preview is below the list, which can fill the panel.
  const panel = useRef<HTMLElement>(null);
  useLayoutEffect(
    () => void panel.current?.querySelector('.preview')?.scrollIntoView({ block: 'nearest' }),
    [previewPath],
  );

  return (
    <aside ref={panel} class="panel" aria-label="Artifacts">
      <h2>
        Artifacts <span class="badge">{items.length}</span>
      </h2>
      {!complete && chat.id && <p class="hint">This list is partial: some of the history has not loaded.</p>}
      {complete && !items.length && <p class="hint">The agent has changed no files here.</p>}
      <ul class="artifacts">
        {items.map(({ path, status, source, outside, openable, rows }) => (
          <li key={path}>
            <button
              type="button"
              class="path"
              disabled={!openable}
              aria-pressed={path === preview?.path}
              onClick={() => setPreviewPath(path === previewPath ? undefined : path)}
            >
              {path}
            </button>
            <span class={`badge ${status}`}>{status}</span>
            <span class="badge">{source === 'workspace' ? 'seen in the workspace' : source}</span>
            {outside && <span class="badge warn">outside workspace</span>}
            <button type="button" class="small" onClick={() => jumpTo(rows.at(-1) ?? 0)}>
              Show row
            </button>
          </li>
        ))}
      </ul>
      {/* Each change to the file has a revision of its own, and so a preview of its own. */}
      {preview && <Preview key={`${preview.revision} ${preview.path}`} chat={chat} path={preview.path} />}
    </aside>
  );
}
