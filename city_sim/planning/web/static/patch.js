// Brings a page up to date without replacing its controls. A replaced one would lose its focus, an
// open list, and any press that had begun on it.

const isAlike = (one, other) =>
  one.nodeName === other.nodeName &&
  one.getAttribute("id") === other.getAttribute("id") &&
  (one.hasAttribute("id") || one.getAttribute("class") === other.getAttribute("class"));

function counterpart(fresh, from) {
  if (!(fresh instanceof Element)) return from?.nodeType === fresh.nodeType ? from : null;
  while (from && !isAlike(fresh, from)) from = from.nextSibling;
  return from;
}

function patchAttributes(old, fresh) {
  for (const name of old.getAttributeNames()) {
    if (name !== "open" && !fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
}

export function patch(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (!(old instanceof Element)) return void (old.data = fresh.data);
  patchAttributes(old, fresh);
  let next = old.firstChild;
  const dropUntil = (kept) => {
    while (next !== kept) {
      const gone = next;
      next = next.nextSibling;
      gone.remove();
    }
  };
  for (const child of [...fresh.childNodes]) {
    const match = counterpart(child, next);
    if (match) {
      dropUntil(match);
      patch(match, child);
      next = match.nextSibling;
    } else old.insertBefore(child, next);
  }
  dropUntil(null);
}
