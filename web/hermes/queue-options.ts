import type { Adapter } from './adapter.ts';
import type { Pane } from './pane.ts';

export interface QueueOptions {
  model?: string | undefined;
  model_provider?: string | null | undefined;
  profile?: string;
}

/** Returns the settings that a queued message keeps. It has no workspace, so the conversation keeps its own. */
export const getQueueOptions = (
  adapter: Adapter,
  { session }: Pane,
  chosen?: QueueOptions,
): QueueOptions => ({
  model: chosen?.model || session?.model,
  model_provider: chosen?.model_provider ?? session?.model_provider,
  profile: chosen?.profile ?? adapter.profile,
});
