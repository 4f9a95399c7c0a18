// Every colour comes from the host's text colour, so any theme works, whatever its color-scheme says.
const css = `
.turnkeep-notices, .turnkeep-unsent, .turnkeep-dialog, .turnkeep-button {
  --turnkeep-line: color-mix(in srgb, currentColor 28%, transparent);
  --turnkeep-surface: lch(from currentColor clamp(12, (50 - l) * 100, 100) 0 0);
  box-sizing: border-box; color: inherit;
}
.turnkeep-button {
  font: inherit; font-size: 12px; min-height: 26px; padding: 2px 10px; flex: none; cursor: pointer;
  background: none; border: 1px solid var(--turnkeep-line); border-radius: 7px;
}
.turnkeep-button:hover { background: color-mix(in srgb, currentColor 8%, transparent); }
.turnkeep-button[hidden], .turnkeep-unsent[hidden] { display: none; }

.turnkeep-notices {
  position: fixed; z-index: 10000; top: 60px; left: 50%; translate: -50%; display: grid; gap: 6px;
  width: max-content; max-width: min(560px, 100vw - 24px); max-height: 35dvh; overflow-y: auto;
}
@media (width < 900px) { .turnkeep-notices { top: 104px; } }
.turnkeep-notice {
  display: flex; gap: 12px; align-items: center; justify-content: space-between; padding: 8px 8px 8px 14px;
  font-size: 14px; overflow-wrap: anywhere; background: var(--turnkeep-surface);
  border: 1px solid var(--turnkeep-line); border-left: 4px solid #d98e04; border-radius: 8px;
}
.turnkeep-notice button::before { content: "×"; }

.turnkeep-unsent {
  margin-bottom: 8px; padding: 8px 12px; max-height: 25dvh; overflow-y: auto; font-size: 13px;
  border: 1px dashed #d98e04; border-radius: 10px;
}
.turnkeep-unsent ul { margin: 0; padding: 0; list-style: none; }
.turnkeep-unsent li { display: flex; gap: 6px; align-items: center; margin-top: 6px; }
.turnkeep-unsent li div { flex: 1; min-width: 0; overflow-wrap: anywhere; }
.turnkeep-unsent p {
  margin: 0; white-space: pre-wrap; overflow: hidden;
  display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 3;
}

.turnkeep-dialog {
  margin: auto; padding: 18px 20px; width: min(520px, 100vw - 24px); font-size: 14px; text-align: left;
  background: var(--turnkeep-surface); border: 1px solid var(--turnkeep-line); border-radius: 12px;
}
.turnkeep-dialog::backdrop { background: #0007; }
.turnkeep-dialog h2 { margin: 0 auto 0 0; font-size: 17px; }
.turnkeep-dialog h3 { margin: 16px 0 6px; font-size: 14px; }
.turnkeep-dialog p { margin: 0 0 8px; }
.turnkeep-dialog dl { display: grid; grid-template-columns: repeat(4, 1fr); gap: 8px; margin: 14px 0 0; }
.turnkeep-dialog dt { font-size: 11px; }
.turnkeep-dialog dd { margin: 0; font-size: 16px; font-weight: 600; }
.turnkeep-dialog pre {
  margin: 0; padding: 8px; height: 28dvh; overflow: auto; font: 12px/1.5 ui-monospace, monospace;
  border: 1px solid var(--turnkeep-line); border-radius: 8px;
}
.turnkeep-row { display: flex; flex-wrap: wrap; gap: 6px; align-items: center; }
`;

let sheet: CSSStyleSheet | undefined;

/** A constructed sheet needs nothing from the host's content security policy. */
export function adoptStyles(): void {
  if (sheet) return;
  sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  document.adoptedStyleSheets.push(sheet);
}
