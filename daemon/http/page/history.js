import { byId, chosen, whileBusy } from "./dom.js";
import { messageRow } from "./message.js";
import { pagedList } from "./paged-list.js";

const TYPING_PAUSE_MILLISECONDS = 200;
const PAGE_SIZE = 25;

export const loadHistory = pagedList(byId("messages"), {
  path: "history",
  query: () => ({ text: byId("text").value.trim(), verdict: chosen("verdict"), limit: PAGE_SIZE }),
  present({ messages, next }, { text, verdict, before }) {
    const nothing = text || verdict ? "No message matches." : "No mail is in history yet.";
    return {
      rows: messages.map((message) => messageRow(message)),
      next: next && { before: next },
      note: !messages.length && !before && nothing,
    };
  },
});

let typingTimer;
byId("search").addEventListener("input", () => {
  clearTimeout(typingTimer);
  typingTimer = setTimeout(loadHistory, TYPING_PAUSE_MILLISECONDS);
});
byId("search").addEventListener("submit", (event) => {
  event.preventDefault();
  clearTimeout(typingTimer);
  const loading = loadHistory();
  whileBusy(event.submitter, () => loading);
});
