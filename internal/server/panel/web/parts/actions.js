// Buttons and dialogs that change something, and say how it went.

import { Refusal } from "../api.js";
import { draw, h } from "../dom.js";

/** @import { Props, View } from "../dom.js" */

/** Gets a "change" event after each action. */
export const changes = new EventTarget();

const toasts = document.body.appendChild(Object.assign(document.createElement("div"), { className: "toasts", role: "status" }));

/**
 * @param {string} message
 * @param {"plain" | "bad"} tone
 */
function toast(message, tone) {
  const el = toasts.appendChild(Object.assign(document.createElement("div"), { className: `toast ${tone}` }));
  draw(el, message);
  setTimeout(() => el.remove(), tone === "bad" ? 8000 : 3500);
}

/** @param {unknown} error */
const explain = (error) => (error instanceof Refusal ? error.message : "The mock did not answer. Is it still running?");

/** @typedef {() => Promise<unknown>} Action if it resolves to a string, that is shown */

/** @param {Action} action */
async function run(action) {
  try {
    const outcome = await action();
    if (typeof outcome === "string") toast(outcome, "plain");
  } finally {
    changes.dispatchEvent(new Event("change"));
  }
}

/** @param {Action} action */
export const act = (action) => run(action).catch((error) => toast(explain(error), "bad"));

/**
 * A button that ignores clicks while its action runs, which may take as long as a receiver does.
 * @param {View} label
 * @param {Action} action
 * @param {Props} [props]
 */
export function button(label, action, props) {
  /** @param {Event & {currentTarget: HTMLElement}} event */
  const onclick = async (event) => {
    const el = event.currentTarget;
    event.stopPropagation();
    if (el.ariaBusy) return;
    el.ariaBusy = "true";
    await act(action);
    el.ariaBusy = null;
  };
  return h("button", { type: "button", onclick, ...props }, label);
}

/**
 * @param {string} text
 * @param {string} what
 */
export function copyButton(text, what) {
  const onclick = () => Promise.resolve().then(() => navigator.clipboard.writeText(text)).then(
    () => toast(`Copied the ${what}.`, "plain"),
    () => toast("The browser does not allow copying here. Select the text instead.", "bad"));
  return h("button.quiet.small", { type: "button", onclick, "aria-label": `Copy the ${what}` }, "Copy");
}

/** @typedef {Record<string, string | undefined>} Values of a form's fields that are not empty; several of one name are joined by spaces */

/**
 * Opens a form. It stays open, with what was typed, if the mock refuses.
 * @param {{title: string, about?: string, verb: string, danger?: boolean, fields?: (values: Values) => View,
 *   submit: (values: Values) => Promise<unknown>}} form
 */
export async function ask(form) {
  const dialog = document.body.appendChild(Object.assign(document.createElement("dialog"), { ariaLabel: form.title }));
  let [problem, busy] = ["", false];
  /** @returns {Values} */
  const values = () => {
    const typed = new FormData(dialog.querySelector("form") ?? undefined);
    return Object.fromEntries([...typed.keys()].map((name) => [name, typed.getAll(name).join(" ").trim() || undefined]));
  };
  /** @param {Event} event */
  const onsubmit = async (event) => {
    event.preventDefault();
    [problem, busy] = ["", true];
    show();
    await run(() => form.submit(values())).then(() => dialog.close(), (error) => (problem = explain(error)));
    busy = false;
    show();
  };
  const show = () => draw(dialog, h("form", { onsubmit, onchange: show },
    h("h2", null, form.title),
    form.about && h("p.faint", null, form.about),
    h("div.fields", null, form.fields?.(values())),
    problem && h("p.callout.bad", { role: "alert" }, problem),
    h("footer", null,
      h("button", { type: "button", onclick: () => dialog.close() }, "Cancel"),
      h("button", { class: form.danger ? "danger" : "primary", disabled: busy }, form.verb))));
  show();
  dialog.onclose = () => dialog.remove();
  dialog.showModal();
}

/**
 * @param {string} label
 * @param {string} name
 * @param {Props} [props]
 */
export const field = (label, name, props) =>
  h("label.field", { key: name }, label, h("input", { name, autocomplete: "off", spellcheck: "false", ...props }));

/**
 * @param {string} label
 * @param {string} name
 * @param {Props} [props]
 */
export const numberField = (label, name, props) => field(label, name, { type: "number", min: 1, max: Number.MAX_SAFE_INTEGER, required: true, ...props });

/**
 * @param {string} label
 * @param {string} name
 * @param {[value: string, text: string][]} options
 */
export const choiceField = (label, name, options) =>
  h("label.field", { key: name }, label, h("select", { name }, options.map(([value, text]) => h("option", { value }, text))));

/**
 * @param {View} label
 * @param {string} name
 * @param {Props} [props]
 */
export const tickField = (label, name, props) => h("label.tick", null, h("input", { type: "checkbox", name, ...props }), h("span", null, label));

/** @param {string | undefined} text */
export const optionalNumber = (text) => (text === undefined ? undefined : Number(text));
