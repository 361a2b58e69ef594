// The buttons that teach the filter. A pressed button is the admin's own lesson, and pressing it again takes that back.

import { post } from "./api.js";
import { actionButton, html, toast } from "./dom.js";
import { counted } from "./format.js";

const MOST_NAMED = 3;
const ACTS = { spam: "Junked", ham: "Rescued" };

function inWords(names) {
  const more = names.length - MOST_NAMED;
  return names.slice(0, MOST_NAMED).join(", ") + (more > 0 ? ` and ${counted(more, "more user")}` : "");
}

const overrides = (users = []) =>
  users.length ? ` For ${inWords(users)}, their own lesson overrides the admin’s.` : "";

function whoTaught({ admin_label: ofAdmin, user_labels: ofUsers = [] }) {
  const usersWith = (label) => ofUsers.filter((each) => each.label === label).map(({ user }) => user);
  return Object.entries(ACTS).map(([label, act]) => {
    const users = usersWith(label);
    const names = [label === ofAdmin && "the admin", inWords(users)].filter(Boolean).join(" and ");
    const isOverriding = ofAdmin && label !== ofAdmin;
    return names && html("bdi", { class: label },
      `${act} by ${names}${isOverriding ? ", which overrides the admin for their own mail" : ""}`);
  }).filter(Boolean);
}

// Every row with this key shows the newest that is known, so copies of a message never disagree.
function showEverywhere(key, taught) {
  for (const group of document.querySelectorAll(`[data-key="${key}"]`))
    group.dispatchEvent(new CustomEvent("taught", { detail: taught }));
}

// `item` is a message or a campaign, and `prefix` starts the paths of its requests. `announce` gives the words for a
// lesson. `onChange` gets the answer to a lesson or an undo. `others` are further buttons.
export function labelButtons({ prefix = "", item, names, announce, onChange, others = [] }) {
  const key = item.digest ?? item.id;

  async function send(path, label) {
    const answer = await post(prefix + path, { id: item.id, label });
    showEverywhere(key, answer);
    onChange?.(answer);
    dispatchEvent(new Event("learnt"));
    return answer;
  }

  async function undo(label) {
    const { forgotten, restored } = await send("undo", label);
    const earlier = restored ? `, and restored ${counted(restored, "earlier label")}` : "";
    const nothing = prefix ? "No click on this campaign is left to take back. Release its messages in History." : "That was already taken back.";
    toast(forgotten + restored ? `Took back ${counted(forgotten + restored, "lesson")}${earlier}.` : nothing);
  }

  async function learn(label) {
    const answer = await send("learn", label);
    const hasChanged = answer.learnt + answer.relabelled > 0;
    toast(announce(answer, label) + overrides(answer.overridden_for), false, hasChanged && (() => undo(label)));
  }

  function show(taught) {
    item = { ...item, ...taught };
    for (const label in ACTS) buttons[label].setAttribute("aria-pressed", label === item.admin_label);
    // A campaign that has grown since the click has no pressed button to release.
    undoButton.hidden = !item.undoable || item.undoable === item.admin_label;
    caption.replaceChildren(...whoTaught(item));
  }

  const button = (label) => actionButton(names[label], label, () => (label === item.admin_label ? undo : learn)(label));
  const buttons = { spam: button("spam"), ham: button("ham") };
  const undoButton = actionButton("Undo", "undo", () => undo(item.undoable));
  const caption = html("p", { class: "taught" });
  const group = html("div", { class: "actions", "data-key": key, taught: ({ detail }) => show({ ...detail, id: item.id }) },
    buttons.spam, buttons.ham, undoButton, others, caption);
  showEverywhere(key, item);
  show(item);
  return group;
}
