// Replaces import.meta.url in the classic bundles. An inline script resolves against its page.
export const scriptUrl = document.currentScript?.src || document.baseURI;
