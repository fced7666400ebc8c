(mostCharacters) => {
  // Shadow trees are flattened, as a reader sees them. The copy is inert, so no component runs again.
  const inert = document.implementation.createHTMLDocument("");
  const flattened = (node) => {
    const copy = inert.importNode(node, false);
    const slotted = node.assignedNodes?.() ?? [];
    for (const child of slotted.length ? slotted : (node.shadowRoot ?? node).childNodes) {
      copy.appendChild(flattened(child));
    }
    return copy;
  };
  const hasShadows = [...document.querySelectorAll("*")].some((element) => element.shadowRoot);
  const root = hasShadows ? flattened(document.documentElement) : document.documentElement;
  return `<!doctype html>${root?.outerHTML ?? ""}`.slice(0, mostCharacters).toWellFormed();
}
