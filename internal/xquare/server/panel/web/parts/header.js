// The bar on top of every page: the pages, the Space, and the theme.

import { request, SpaceAPI } from "../api.js";
import { h } from "../dom.js";
import { link } from "../route.js";
import { ask, button } from "./actions.js";

/** @import { Space, Summary } from "../api.js" */

const root = document.documentElement;
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
root.dataset.theme = localStorage.getItem("theme") ?? "";

/** Choosing the system's own theme goes back to following the system. */
async function switchTheme() {
  const system = systemIsDark.matches ? "dark" : "light";
  const other = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  root.dataset.theme = other === system ? "" : other;
  localStorage.setItem("theme", root.dataset.theme);
}

/**
 * The marked tab is the page that is shown. The address is ahead of it while the next one loads.
 * @param {{space: string, page: string, spaces: Space[], summary?: Summary, status: string, togglePause: () => void}} state
 *   has the newest Spaces, and a summary only if this one is shown
 */
export function header({ space, page, spaces, summary, status, togglePause }) {
  /** @type {(to: string, name: string, count?: number, tone?: string, what?: string) => import("../dom.js").View} */
  const tab = (to, name, count, tone, what) => h("a", { href: link(to), "aria-current": to === page && "page" },
    name, Boolean(count) && h("span.count", { class: tone, title: `${count} ${what}` }, Number(count) > 999 ? "999+" : count));
  /** @param {{currentTarget: HTMLSelectElement}} event */
  const onchange = (event) => (location.hash = link(page, {}, event.currentTarget.value));
  const create = async () => ({ visit: link(page, {}, (await request("POST", "/spaces")).id) });
  return h("header.top", null,
    h("a.brand", { href: link("connections") }, h("img", { src: "icon.svg", alt: "" }), "xqmock"),
    h("nav", { "aria-label": "Pages" },
      tab("connections", "Connections", summary?.failed, "bad", "failed"),
      tab("requests", "Requests"),
      tab("data", "Data"),
      tab("faults", "Faults", summary?.armed_faults, "odd", "armed"),
      tab("journal", "Journal", summary?.hints, "wary", "hints")),
    h("div.tools", null,
      h("label.switcher", null, h("span.faint", null, "Space"), h("select.space.mono", { value: space, onchange },
        [...new Set(["default", ...spaces.map((s) => s.id), space])].map((id) => h("option", { key: id, value: id }, id)))),
      button("New", create, { class: "quiet", title: "Make a new Space" }),
      button("Reset", () => reset(space), { class: "quiet reset", disabled: !summary }),
      space !== "default" && button("Delete", () => remove(space, page), { class: "quiet delete", disabled: !summary })),
    h("div.tools", null,
      h("button.quiet.live", {
        onclick: togglePause, class: status === "Live" && "good", disabled: !["Live", "Paused"].includes(status), title: "Stop or start following changes",
      }, status),
      button(h("span.theme"), switchTheme, { class: "quiet", "aria-label": "Switch between light and dark", title: "Light or dark" })));
}

/** @param {string} space */
const reset = (space) => ask({
  title: "Reset this Space?", verb: "Reset", danger: true,
  about: "Its records, deliveries, faults and journal go. Its API keys, and the endpoints of --forward-to, stay.",
  submit: () => new SpaceAPI(space).post("/reset").then(() => ({ say: `The Space ${space} is as new.` })),
});

/**
 * @param {string} space
 * @param {string} page
 */
const remove = (space, page) => ask({
  title: "Delete this Space?", about: "All that it holds goes, and its API keys stop working.", verb: "Delete", danger: true,
  submit: () => new SpaceAPI(space).delete("").then(() => ({ say: `The Space ${space} was deleted.`, visit: link(page, {}, "default") })),
});
