// Makes and updates elements. A string always becomes a text node, never markup.

/**
 * An attribute that is a function is a handler, and one that is false or null is left out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, unknown>} attributes
 * @param {...(Child | Child[])} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") Object.assign(element, { [name]: value });
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, String(value));
  }
  element.append(...nodesOf(children));
  return element;
}

/** @param {(Child | Child[])[]} children */
function nodesOf(children) {
  return children.flat().flatMap((child) => {
    if (!child) return [];
    return [typeof child === "string" ? new Text(child) : child];
  });
}

/** @param {string} selector */
export function find(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}

/**
 * Makes the children of `parent` look like these, but keeps the nodes that it can, so that an
 * update takes away neither focus nor selection. Nodes are paired by `data-key`, and otherwise in
 * order. Of handlers, only `onclick` is carried over.
 * @param {Element} parent
 * @param {...(Child | Child[])} children
 */
export function patch(parent, ...children) {
  const focused = document.activeElement;
  const spare = [...parent.childNodes];
  const nodes = nodesOf(children).map((wanted) => {
    const index = spare.findIndex((node) => identity(node) === identity(wanted));
    return index < 0 ? wanted : copyInto(spare.splice(index, 1)[0], wanted);
  });
  for (const node of spare) node.remove();
  nodes.forEach((node, index) => {
    if (parent.childNodes[index] !== node)
      parent.insertBefore(node, parent.childNodes[index] ?? null);
  });
  if (focused instanceof HTMLElement && focused !== document.activeElement)
    focused.focus({ preventScroll: true });
}

/** @param {Node} node */
function identity(node) {
  return node instanceof HTMLElement ? `${node.nodeName} ${node.dataset.key}` : node.nodeName;
}

/**
 * @param {Node} kept
 * @param {Node} wanted
 */
function copyInto(kept, wanted) {
  if (kept instanceof HTMLElement && wanted instanceof HTMLElement) {
    for (const name of kept.getAttributeNames())
      if (!wanted.hasAttribute(name)) kept.removeAttribute(name);
    for (const { name, value } of wanted.attributes)
      if (kept.getAttribute(name) !== value) kept.setAttribute(name, value);
    kept.onclick = wanted.onclick;
    patch(kept, [...wanted.childNodes]);
  } else if (kept.nodeValue !== wanted.nodeValue) {
    kept.nodeValue = wanted.nodeValue;
  }
  return kept;
}

/**
 * A path with the query's values, but for those that are absent.
 * @param {string} path
 * @param {Query} query
 */
export function withQuery(path, query) {
  const pairs = Object.entries(query)
    .filter(([, value]) => value != null && value !== "")
    .map(([key, value]) => `${key}=${encodeURIComponent(String(value))}`);
  return pairs.length ? `${path}?${pairs.join("&")}` : path;
}
