// The senders who are allowed or blocked: their view, and the buttons in a message's row.

import { post } from "./api.js";
import { actionButton, byId, html, onSearch, toast, whileBusy } from "./dom.js";
import { number } from "./format.js";
import { pagedList } from "./paged-list.js";

const PAGE_SIZE = 50;
const LISTS = {
  allow: { done: "Allowed", tone: "ham", opposite: "block" },
  block: { done: "Blocked", tone: "spam", opposite: "allow" },
};

const forWhom = (user) => `for ${user || "everybody"}`;

// The API refuses an empty user, so that a slip cannot make an entry the site's.
async function change(path, { user, ...parameters }) {
  const answer = await post(`lists/${path}`, user ? { user, ...parameters } : parameters);
  if (!byId("lists").hidden) loadLists();
  return answer;
}

// `entry` has a `sender`, or the `id` of a message.
async function add(entry) {
  const { list, user } = entry;
  const { sender, added, replaced, notes } = await change("add", entry);
  const undo = async () => {
    await (added ? change("remove", { sender, user }) : change("add", { list: LISTS[list].opposite, sender, user }));
    toast(`${sender} is ${added ? "off the list" : `${LISTS[list].opposite}ed`} again.`);
  };
  const what = added || replaced ? `${LISTS[list].done} ${sender}` : `${sender} was already ${list}ed`;
  toast(`${what} ${forWhom(user)}.${notes.map((note) => ` Note: ${note}.`).join("")}`, false, (added || replaced) && undo);
}

async function remove({ list, sender, user }) {
  await change("remove", { sender, user });
  toast(`Removed ${sender}.`, false, async () => {
    await change("add", { list, sender, user });
    toast(`${sender} is ${list}ed again.`);
  });
}

export const listButtons = ({ id, sender }) => !sender.includes("@") ? [] : [
  actionButton("Allow", "allow", () => add({ list: "allow", id }), `Allow ${sender} for everybody`),
  actionButton("Block", "block", () => add({ list: "block", id }), `Block ${sender} for everybody`),
];

const entryRow = (entry) => html("li", { class: "entry" },
  html("span", { class: `badge ${LISTS[entry.list].tone}` }, entry.list),
  html("span", {}, html("bdi", { class: "subject" }, entry.sender), html("bdi", { class: "quiet" }, forWhom(entry.user))),
  html("div", { class: "actions" }, actionButton("Remove", "remove", () => remove(entry), `Remove ${entry.sender}`)));

export const loadLists = pagedList(byId("entries"), {
  path: "lists",
  query: () => ({ text: byId("list-text").value.trim(), limit: PAGE_SIZE }),
  present({ entries, total }, { text, offset = 0 }) {
    const shown = offset + entries.length;
    const nothing = text ? "No entry matches." : "Nobody is allowed or blocked yet.";
    return {
      rows: entries.map(entryRow),
      next: shown < total && { offset: shown },
      note: total ? `${number(shown)} of ${number(total)} ${total === 1 ? "entry" : "entries"}` : nothing,
    };
  },
});

onSearch(byId("list-search"), loadLists);
byId("new-entry").addEventListener("submit", (event) => {
  event.preventDefault();
  const { target: form, submitter } = event;
  whileBusy(submitter, async () => {
    await add({ list: submitter.value, sender: form.sender.value.trim(), user: form.user.value.trim() });
    form.sender.value = "";
  });
});
