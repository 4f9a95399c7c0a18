// Updates a tree in place, so that the user's selection and the layout of unchanged nodes are kept.

function patchNode(node: ChildNode, next: Node): void {
  if (node.isEqualNode(next)) return;
  if (node instanceof Text && next instanceof Text) {
    // Assigning `data` would collapse a selection inside the node.
    let prefixLength = 0;
    const [text, nextText] = [node.data, next.data];
    while (prefixLength < text.length && text[prefixLength] === nextText[prefixLength]) prefixLength++;
    node.replaceData(prefixLength, text.length - prefixLength, nextText.slice(prefixLength));
  } else if (node.cloneNode().isEqualNode(next.cloneNode())) patchChildren(node, [...next.childNodes]);
  else node.replaceWith(next);
}

/** Makes the children of `parent`, from `startIndex` on, equal to `nextNodes`. It may move those nodes. */
export function patchChildren(parent: Node, nextNodes: Node[], startIndex = 0): void {
  const { childNodes } = parent;
  for (const [offset, next] of nextNodes.entries()) {
    const node = childNodes[startIndex + offset];
    if (node) patchNode(node, next);
    else parent.appendChild(next);
  }
  while (childNodes.length > startIndex + nextNodes.length) parent.lastChild?.remove();
}
