export type PageName = 'app' | 'standin' | 'hermes';

/** The last visible element that matches `selector` and, if given, has the text or title `name`. */
export interface Target {
  selector: string;
  name?: string;
}

export interface Selectors {
  /** Matches once the page accepts input. */
  ready: string;
  title: string;
  rows: string;
  composer: string;
  fileInput: string;
  files: string;
  queue: string;
  sendButton: Target;
  stopButton: Target;
  getSidebarRow(conversationId: string): Target;
}

const app: Selectors = {
  ready: '.composer textarea',
  title: 'h1',
  rows: '.transcript .text',
  composer: '.composer textarea',
  fileInput: '.composer [type="file"]',
  files: '.files li > span',
  queue: '.queue li p',
  sendButton: { selector: '.composer [type="submit"]' },
  stopButton: { selector: '.composer button', name: 'Stop' },
  getSidebarRow: (conversationId) => ({ selector: `#sidebar a[href="/session/${conversationId}"] .name` }),
};

const hermes: Selectors = {
  ready: '#composerWorkspaceLabel:not(:empty)',
  title: '#appTitlebarTitle',
  rows: '#msgInner :is(.msg-body, .wl-reason):not([data-outcome], [data-outcome] *)',
  composer: '#msg',
  fileInput: '#fileInput',
  files: '#attachTray .attach-chip',
  queue: '#queueCard.visible .queue-card-text',
  sendButton: { selector: '#btnSend:not([data-action="stop"])' },
  stopButton: { selector: '#btnSend[data-action="stop"]' },
  getSidebarRow: (conversationId) => ({
    selector: `#sessionList .session-item[data-sid="${conversationId}"] .session-title`,
  }),
};

export const SELECTORS: Record<PageName, Selectors> = { app, hermes, standin: hermes };
