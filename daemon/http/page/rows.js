// The parts that a row of history and a row of campaigns share.

import { post } from "./api.js";
import { html, toast, whileBusy } from "./dom.js";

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

// Junk and Not junk, which post to `path`. `announce` gives the words for what was done.
export function labelButtons({ path, id, label: present, names, announce }) {
  const button = (label) => html("button", {
    class: label,
    "aria-pressed": label === present,
    click: ({ currentTarget }) => whileBusy(currentTarget, async () => {
      toast(announce(await post(path, { id, label }), label));
      for (const each of group.children) each.setAttribute("aria-pressed", each === currentTarget);
      dispatchEvent(new Event("learnt"));
    }),
  }, names[label]);
  const group = html("div", { class: "actions" }, button("spam"), button("ham"));
  return group;
}
