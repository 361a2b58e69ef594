// Where Thresher and the other filter disagreed in a trial, and who was right.

import { byId, facts } from "./dom.js";
import { counted, number } from "./format.js";
import { messageRow } from "./message.js";
import { pagedList } from "./paged-list.js";

const MOST_LISTED = 100;
const OUTCOMES = { junked: "junked", rescued: "rescued", left: "left in Junk", kept: "read and kept", undecided: "undecided" };
const WHO_WAS_RIGHT = { thresher: "Thresher was right", other: "the other filter was right" };

function outcomesOf(counts) {
  const parts = Object.entries(OUTCOMES).filter(([key]) => counts[key]).map(([key, words]) => `${number(counts[key])} ${words}`);
  return parts.length ? `${number(counts.messages)} (${parts.join(", ")})` : "0";
}

function noteOn({ disagreements, only_thresher: ours, only_other: theirs }) {
  const all = ours.messages + theirs.messages;
  if (all > disagreements.length) return `These are the newest ${disagreements.length} of ${number(all)}. Run thresher trial --limit for more.`;
  return all ? "Where the filters disagreed, newest first." : "The filters have not disagreed.";
}

export const loadTrial = pagedList(byId("disagreements"), {
  path: "trial",
  query: () => ({ limit: MOST_LISTED }),
  present(report) {
    byId("trial-totals").replaceChildren(...facts({
      "Spam to both filters": `${number(report.both)} of ${counted(report.messages, "message")}`,
      "Spam to Thresher alone": outcomesOf(report.only_thresher),
      "Spam to the other filter alone": outcomesOf(report.only_other),
      "Right by users’ corrections": `Thresher ${number(report.right.thresher)}, the other filter ${number(report.right.other)}`,
    }));
    return {
      rows: report.disagreements.map((message) => messageRow(message, WHO_WAS_RIGHT[message.right] ?? OUTCOMES[message.outcome])),
      note: noteOn(report),
    };
  },
});
