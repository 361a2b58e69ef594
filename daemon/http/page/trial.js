// Where Thresher and the other filter disagreed in a trial, and who was right.

import { get } from "./api.js";
import { byId, facts } from "./dom.js";
import { counted, number } from "./format.js";
import { messageRow } from "./message.js";

const MOST_LISTED = 100;
const OUTCOMES = { junked: "junked", rescued: "rescued", left: "left in Junk", kept: "read and kept", undecided: "undecided" };
const WHO_WAS_RIGHT = { thresher: "Thresher was right", other: "the other filter was right" };

function outcomesOf(counts) {
  const parts = Object.entries(OUTCOMES).filter(([key]) => counts[key]).map(([key, words]) => `${number(counts[key])} ${words}`);
  return parts.length ? `${number(counts.messages)} (${parts.join(", ")})` : "0";
}

export async function loadTrial() {
  const note = byId("trial-note");
  try {
    const report = await get("trial", { limit: MOST_LISTED });
    byId("trial-totals").replaceChildren(...facts({
      "Spam to both filters": `${number(report.both)} of ${counted(report.messages, "message")}`,
      "Spam to Thresher alone": outcomesOf(report.only_thresher),
      "Spam to the other filter alone": outcomesOf(report.only_other),
      "Right by users’ corrections": `Thresher ${number(report.right.thresher)}, the other filter ${number(report.right.other)}`,
    }));
    byId("disagreements").replaceChildren(...report.disagreements.map((message) =>
      messageRow(message, WHO_WAS_RIGHT[message.right] ?? OUTCOMES[message.outcome])));
    note.textContent = report.disagreements.length ? "Where the filters disagreed, newest first." : "The filters have not disagreed.";
  } catch (error) {
    note.textContent = error.message;
  }
}
