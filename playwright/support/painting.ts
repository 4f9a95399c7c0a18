/** Runs in a page. Pixels and animations would cost more than all the rest of a long run. Layout stays as it is. */
export function disablePainting(): void {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(`html { opacity: 0; } *, ::before, ::after {
    animation-duration: 0s !important; animation-iteration-count: 1 !important;
    transition: none !important; backdrop-filter: none !important; }`);
  document.adoptedStyleSheets.push(sheet);
}
