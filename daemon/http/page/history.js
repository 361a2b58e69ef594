import { byId, chosen, onSearch } from "./dom.js";
import { number } from "./format.js";
import { messageRow } from "./message.js";
import { pagedList } from "./paged-list.js";

const PAGE_SIZE = 25;
const MOST_HIDDEN_COUNTED = 1000;

function hiddenNote(hidden) {
  const count = `${number(hidden)}${hidden === MOST_HIDDEN_COUNTED ? "+" : ""}`;
  return `${count} ${hidden === 1 ? "match is" : "matches are"} hidden by the filter. Choose All to see every match.`;
}

export const loadHistory = pagedList(byId("messages"), {
  path: "history",
  query: () => ({ text: byId("text").value.trim(), verdict: chosen("verdict"), limit: PAGE_SIZE }),
  present({ messages, next, hidden }, { text, verdict, before }) {
    const nothing = text || verdict ? "No message matches." : "No mail is in history yet.";
    return {
      rows: messages.map((message) => messageRow(message)),
      next: next && { before: next },
      note: hidden ? hiddenNote(hidden) : !messages.length && !before && nothing,
    };
  },
});

onSearch(byId("search"), loadHistory);
