// Styles for the elements that the adapter adds to the page. The containment keeps a key press or a token from
// laying out and painting the whole transcript.
const STYLES = `
/* A smooth spinner makes every window draw 60 frames a second while any turn runs. */
.session-state-indicator.is-streaming::before { animation-timing-function: steps(8); }
@media screen {
  #messages { contain: strict; }
  #msgInner > * { contain: layout style; }
}
.turnkeep-outcome { display: block; text-align: end; color: var(--muted); }
.turnkeep-jump {
  display: block; margin: -2px 0 6px auto; border: 0; background: none; color: var(--muted); font-size: 11px;
  cursor: pointer;
}
.turnkeep-queue { display: flex; flex: none; gap: 6px; align-items: center; }
.turnkeep-queue small { color: var(--muted); }
@media (width < 640px) {
  .queue-card-row:has(.turnkeep-queue) { flex-wrap: wrap; }
  .queue-card-row:has(.turnkeep-queue) .queue-card-text { flex-basis: calc(100% - 64px); }
  .turnkeep-queue, .queue-card-badges:has(+ .turnkeep-queue) { order: 1; }
  .turnkeep-queue { margin-inline-start: auto; }
}
.turnkeep-foot { padding: 4px 10px 8px; font-size: 11px; color: var(--muted); }
.workspace-artifact-item:disabled { cursor: default; opacity: .7; }
#msgInner[aria-busy='true'] { cursor: progress; }
#msgInner[aria-busy='true'] .msg-action-btn { opacity: .4; }
#btnDownload[aria-busy] { cursor: progress; opacity: .6; }`;

export function adoptAdapterStyles(): void {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(STYLES);
  document.adoptedStyleSheets.push(sheet);
}
