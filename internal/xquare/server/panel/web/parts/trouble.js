// What is shown when the mock cannot be read.

import { keepToken, Refusal } from "../api.js";
import { h } from "../dom.js";
import { field } from "./actions.js";
import { empty } from "./lists.js";

/**
 * @param {unknown} failure
 * @param {boolean} overPage whether the last page is still shown
 */
export function trouble(failure, overPage) {
  if (failure instanceof Refusal) {
    return h("main", null, empty("This cannot be shown", failure.message, h("a.button.primary", { href: "#/default/connections" }, "Go to the default Space")));
  }
  const advice = ["If it has stopped, start it again with ", h("code", null, "xqmock serve"), ". This page then carries on."];
  return overPage ? h("p.offline", { role: "alert" }, "The mock does not answer, so this is what it last showed. ", advice)
    : h("main", { role: "alert" }, empty("The mock does not answer", advice));
}

export function tokenForm() {
  /** @param {Event & {currentTarget: HTMLFormElement}} event */
  const onsubmit = (event) => {
    event.preventDefault();
    keepToken(String(new FormData(event.currentTarget).get("token")));
    location.reload();
  };
  return h("main", null, empty(localStorage.getItem("token") ? "That is not this mock’s token" : "This mock asks for a token",
    "It printed one when it started, as “Control token”.",
    h("form.bar", { onsubmit }, field("", "token", { type: "password", required: true, "aria-label": "Token" }), h("button.primary", null, "Open the panel"))));
}
