// The frame of a row of history or of campaigns.

import { html } from "./dom.js";

// `details` makes the hidden part, when the row is first opened.
export function row({ badge, subject, about, buttons, details }) {
  let panel;
  const toggle = () => {
    if (panel) panel.hidden = !panel.hidden;
    else panel = item.appendChild(html("div", { class: "details" }, details()));
    summary.setAttribute("aria-expanded", !panel.hidden);
  };
  const summary = html("button", { class: "summary", "aria-expanded": false, click: toggle },
    badge,
    html("bdi", { class: subject ? "subject" : "subject missing" }, subject || "No subject"),
    html("span", { class: "about" }, about));
  const item = html("li", {}, summary, buttons);
  return item;
}
