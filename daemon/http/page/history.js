// The list changes only when asked to, so that no row moves under a pointer that is about to click a button.

import { get } from "./api.js";
import { byId, chosen } from "./dom.js";
import { messageRow } from "./message.js";

const TYPING_PAUSE_MILLISECONDS = 200;
const PAGE_SIZE = 25;

let next = null;
let searching = false;
let outdated = false;

function showPage(page, query) {
  const rows = page.messages.map((message) => messageRow(message));
  if (!query.before) byId("messages").replaceChildren();
  byId("messages").append(...rows);
  if (query.before) rows[0]?.firstChild.focus();
  next = page.next;
  const nothing = query.text || query.verdict ? "No message matches." : "No mail is in history yet.";
  byId("history-note").textContent = byId("messages").children.length ? "" : nothing;
}

// One search at a time: the daemon would finish even those that nobody waits for.
export async function loadHistory(before = "") {
  outdated = searching;
  if (searching) return;
  searching = true;
  byId("messages").setAttribute("aria-busy", true);
  const query = { text: byId("text").value.trim(), verdict: chosen("verdict"), before, limit: PAGE_SIZE };
  try {
    const page = await get("history", query);
    if (!outdated) showPage(page, query);
  } catch (error) {
    byId("history-note").textContent = error.message;
  }
  searching = false;
  byId("older").hidden = !next;
  if (outdated) await loadHistory();
  byId("messages").setAttribute("aria-busy", false);
}

let typingTimer;
byId("search").addEventListener("input", () => {
  clearTimeout(typingTimer);
  typingTimer = setTimeout(loadHistory, TYPING_PAUSE_MILLISECONDS);
});
byId("search").addEventListener("submit", (event) => {
  event.preventDefault();
  clearTimeout(typingTimer);
  loadHistory();
});
byId("older").addEventListener("click", () => loadHistory(next));
