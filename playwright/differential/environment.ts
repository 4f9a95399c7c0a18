// The server state that seeds start from.
import type { Message, Server } from '../support/server.ts';
import { plainTurns } from '../support/transcripts.ts';

export const skillName = 'differential-skill';
export const profileName = 'differential-profile';
export const projectName = 'Differential';
export const savedPromptText = 'A saved prompt';
export const sharedWorkspaceName = 'differential-shared';

/** Consecutive seeds share their settings, because a change of settings needs a reload of both pages. */
export const seedsPerSettings = 10;

const defaultSettings = {
  theme: 'dark',
  show_token_usage: false,
  show_thinking: true,
  default_message_mode: 'steer',
  chat_activity_display_mode: 'compact_worklog',
  fade_text_effect: false,
  // These only add controls.
  workspace_todos_tab: true,
  session_jump_buttons: true,
  show_conversation_outline: true,
};

export type Settings = typeof defaultSettings;

const settingsVariants: Partial<Settings>[] = [
  {},
  { default_message_mode: 'queue' },
  {},
  { default_message_mode: 'interrupt' },
  { default_message_mode: 'queue', chat_activity_display_mode: 'transparent_stream' },
  {},
  { show_token_usage: true, fade_text_effect: true },
];

export function getSettingsVariant(seed: number): Partial<Settings> {
  return settingsVariants[Math.floor(seed / seedsPerSettings) % settingsVariants.length] ?? {};
}

export async function applySettings(server: Server, variant: Partial<Settings>): Promise<void> {
  await server.post('settings', { ...defaultSettings, ...variant });
  await server.post('reasoning', { effort: '' });
}

export interface Environment {
  /** One directory for each page, so that neither sees the other's files. */
  workspaces: [string, string];
  /** Removes what the test added, and restores the settings. */
  restore(): Promise<void>;
}

/** Adds the skill, profile, project and workspaces that actions refer to. */
export async function createEnvironment(server: Server): Promise<Environment> {
  const settings = await server.get<Record<string, unknown>>('settings');
  const originalSettings = Object.fromEntries(
    Object.keys(defaultSettings).map((key) => [key, settings[key]]),
  );
  const getPath = (name: string): string => `${settings.default_workspace}/${name}`;

  const { workspaces } = await server.get<{ workspaces: { path: string }[] }>('workspaces');
  const workspaceNames = ['differential-1', 'differential-2', sharedWorkspaceName];
  for (const name of workspaceNames) {
    if (workspaces.some(({ path }) => path === getPath(name))) continue;
    await server.post('workspaces/add', { path: getPath(name), name, create: true });
  }
  const { profiles } = await server.get<{ profiles: { name: string }[] }>('profiles');
  if (!profiles.some(({ name }) => name === profileName)) {
    await server.post('profile/create', { name: profileName, clone_from: 'default', clone_config: true });
  }
  const content = `---\nname: ${skillName}\ndescription: A test skill\n---\nAnswer briefly.\n`;
  await server.post('skills/save', { name: skillName, content });
  // Otherwise only the first page to run /reload-skills would report the skill as added.
  await server.post('commands/exec', { command: '/reload-skills' });
  const { project } = await server.post<{ project: object }>('projects/create', { name: projectName });

  return {
    workspaces: [getPath('differential-1'), getPath('differential-2')],
    async restore() {
      await server.post('projects/delete', project);
      await server.post('skills/delete', { name: skillName });
      await server.post('profile/delete', { name: profileName });
      for (const name of workspaceNames) await server.post('workspaces/remove', { path: getPath(name) });
      await server.post('settings', originalSettings);
    },
  };
}

const toolCalls = ['removed.txt', 'seeded.txt'].map((path, index) => ({
  id: `call_${index}`,
  type: 'function',
  function: { name: 'write_file', arguments: JSON.stringify({ path, content: 'text' }) },
}));

const transcripts: Record<string, Message[]> = {
  // Longer than the page's first load of 30 rows.
  Long: plainTurns('Long', 1, 17),
  Beta: plainTurns('Beta', 1),
  Alpha: [
    { role: 'user', content: 'Alpha question 1' },
    { role: 'assistant', content: '', reasoning: 'Alpha reasoning', tool_calls: toolCalls },
    ...toolCalls.map(({ id }) => ({ role: 'tool', tool_call_id: id, content: '{"bytes_written":4}' })),
    { role: 'assistant', content: 'Alpha answer 1\n\n```sh\necho alpha\n```' },
    ...plainTurns('Alpha', 2),
  ],
};

/** Imports Long, Beta and Alpha, resets `workspace` to one file, and returns the ids by name. */
export async function seedConversations(server: Server, workspace: string): Promise<Map<string, string>> {
  const { default_model: model } = await server.get<{ default_model: string }>('settings');
  const ids = new Map<string, string>();
  for (const [title, rows] of Object.entries(transcripts)) {
    const firstTimestamp = Date.now() / 1000 - rows.length / 1000;
    const messages = rows.map((row, index) => ({ ...row, timestamp: firstTimestamp + index / 1000 }));
    type Imported = { session: { session_id: string } };
    const { session } = await server.post<Imported>('session/import', { title, messages, workspace, model });
    ids.set(title, session.session_id);
  }
  const owner = { session_id: ids.get('Alpha') as string };
  const { entries } = await server.get<{ entries: { path: string }[] }>('list', { ...owner, path: '.' });
  for (const { path } of entries) await server.post('file/delete', { ...owner, path, recursive: true });
  await server.post('file/create', { ...owner, path: 'seeded.txt', content: 'text' });
  return ids;
}
