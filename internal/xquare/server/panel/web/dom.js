// Views are trees of plain objects. Drawing one again changes only what differs, so focus, scrolling,
// selected text and half-typed input outlast live updates. A string always becomes a text node.

/**
 * Attributes, "on…" listeners, "--…" style variables, and a `key` that identifies a list item.
 * @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} Props
 * @typedef {{tag: string, props: Props, children: (Tree | string)[]}} Tree
 * @typedef {Tree | string | number | false | null | undefined | Views} View
 * @typedef {View[]} Views
 */

/**
 * @param {string} selector a tag, followed by any classes: "td.mono.faint"
 * @param {Props | null} [props]
 * @param {Views} views
 * @returns {Tree}
 */
export function h(selector, props, ...views) {
  const [tag = "div", ...classes] = selector.split(".");
  return { tag, props: { ...props, class: [...classes, props?.class].filter(Boolean).join(" ") || null }, children: flatten(views) };
}

/** Characters that are invisible, or that reorder the text around them. */
const unprintable = /[^\P{Cc}\t\n\r]|\p{Bidi_Control}/gu;

/**
 * What is left out still takes a place, so its siblings keep their elements when it appears.
 * @param {Views} views
 * @returns {(Tree | string)[]}
 */
function flatten(views) {
  return views.flatMap((view) => {
    if (Array.isArray(view)) return flatten(view);
    if (view === false || view === null || view === undefined) return "";
    if (typeof view === "object") return view;
    return String(view).replace(unprintable, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`);
  });
}

/** @type {WeakMap<Node, Tree>} */
const drawn = new WeakMap();

/**
 * Makes an element's children match the views.
 * @param {Element} parent
 * @param {Views} views
 */
export function draw(parent, ...views) {
  patch(parent, flatten(views));
}

/**
 * @param {Element} parent
 * @param {(Tree | string)[]} children
 */
function patch(parent, children) {
  const old = [...parent.childNodes];
  const keyed = new Map(old.map((node) => [drawn.get(node)?.props.key, node]));
  const unkeyed = old.filter((node) => drawn.get(node)?.props.key === undefined);
  const nodes = children.map((child) => {
    if (typeof child === "string") return text(unkeyed.shift(), child);
    return element(child.props.key === undefined ? unkeyed.shift() : keyed.get(child.props.key), child);
  });
  const kept = new Set(/** @type {Node[]} */ (nodes));
  old.filter((node) => !kept.has(node)).forEach((node) => node.remove());
  nodes.forEach((node, i) => {
    if (parent.childNodes[i] !== node) parent.insertBefore(node, parent.childNodes[i] ?? null);
  });
}

/**
 * @param {Node | undefined} node
 * @param {string} data
 */
function text(node, data) {
  if (!(node instanceof Text)) return new Text(data);
  if (node.data !== data) node.data = data;
  return node;
}

/**
 * @param {Node | undefined} node
 * @param {Tree} tree
 */
function element(node, tree) {
  const el = node instanceof HTMLElement && node.localName === tree.tag ? node : document.createElement(tree.tag);
  const before = drawn.get(el)?.props ?? {};
  drawn.set(el, tree);
  patch(el, tree.children);
  for (const name of Object.keys({ ...before, ...tree.props })) {
    const value = tree.props[name];
    if (name === "value" && el instanceof HTMLSelectElement) {
      if (el.value !== value && (value !== before.value || el !== document.activeElement)) el.value = String(value);
    } else if (name !== "key" && value !== before[name]) {
      assign(el, name, value);
    }
  }
  return el;
}

/**
 * @param {HTMLElement} el
 * @param {string} name
 * @param {Props[string]} value
 */
function assign(el, name, value) {
  if (name.startsWith("on")) Reflect.set(el, name, value ?? null);
  else if (name.startsWith("--")) el.style.setProperty(name, String(value ?? ""));
  else if (name === "value" && el instanceof HTMLInputElement) {
    if (el !== document.activeElement) el.value = String(value ?? "");
  } else if (value === false || value === null || value === undefined) el.removeAttribute(name);
  else el.setAttribute(name, value === true ? "" : String(value));
}
