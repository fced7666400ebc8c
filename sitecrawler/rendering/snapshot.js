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
  const isLegacy = document.characterSet !== "UTF-8";
  const page = document.documentElement;
  const root = page && (hasShadows || isLegacy) ? flattened(page) : page;

  // The snapshot is read as UTF-8, but a query is sent in the page's encoding, so the browser spells each one now.
  const link = document.createElement("a");
  for (const name of root && isLegacy ? ["href", "src", "data"] : []) {
    for (const element of root.querySelectorAll(`[${name}*="?"]`)) {
      const [, start, query, fragment] = element.getAttribute(name).match(/^([^?#]*)([^#]*)(.*)/s);
      if (/[^\0-\x7f]/.test(query)) {
        link.href = `http://host/${query}${fragment}`;
        element.setAttribute(name, start + link.search + fragment);
      }
    }
  }
  return `<!doctype html>${root?.outerHTML ?? ""}`.slice(0, mostCharacters).toWellFormed();
}
