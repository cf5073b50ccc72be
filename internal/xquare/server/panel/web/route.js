// All that is shown follows from the address, #/SPACE/PAGE?filters, so links, reloads and Back work.

import { query } from "./api.js";

/**
 * @typedef {Record<string, string | undefined>} Params
 * @typedef {{space: string, page: string, params: Params}} Route
 */

/** @returns {Route} */
export function route() {
  const [, space, page, search] = /^#\/([\w-]*)\/?(\w*)(\?.*)?$/.exec(location.hash) ?? [];
  return { space: space || "default", page: page || "connections", params: Object.fromEntries(new URLSearchParams(search)) };
}

/**
 * @param {string} page
 * @param {Record<string, string | number | undefined>} [params]
 * @param {string} [space]
 */
export function link(page, params = {}, space = route().space) {
  return `#/${space}/${page}${query(params)}`;
}

/**
 * A link to this page with some parameters changed.
 * @param {Record<string, string | number | undefined>} changes
 */
export function vary(changes) {
  const { page, params } = route();
  return link(page, { ...params, ...changes });
}
