// The page's top-level variables. Most are `const` or `let` names, which are not properties of `window`.
declare const S: Record<string, unknown> & {
  session: import('../wire/session.ts').Session | null;
  messages: import('turnkeep').Message[];
  pendingFiles: File[];
  activeProfile?: string;
};
declare const INFLIGHT: Record<string, object | undefined>;
declare const LIVE_STREAMS: Record<string, object | undefined>;
declare const COMMANDS: { name: string; fn: (...args: unknown[]) => unknown }[];
declare const _ARCHIVE_EXTS: RegExp;
declare const _allSessions: unknown[];
declare const _showArchived: boolean;
declare const _queueRenderKeys: Record<string, string>;
declare const _previewCurrentPath: string;
declare const _previewDirty: boolean;
/** Defined when the first stream is attached. */
declare const _liveAnchorRegistries: Map<string, unknown> | undefined;
declare let _forcedSkillDirectivePending: { promise: Promise<unknown> } | null;
declare let _loadingSessionId: string | null;
declare let _oldestIdx: number;
declare let _messagesTruncated: boolean;
declare let _sendInProgress: boolean;
