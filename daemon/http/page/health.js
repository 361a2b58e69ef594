// The figures, the notices and the side panels.

import { byId, facts, html } from "./dom.js";
import { counted, moment, number, percent, size, total } from "./format.js";

function showHealth(tone, word, notices) {
  byId("health").className = `pill ${tone}`;
  byId("health").textContent = word;
  // A screen reader would read out unchanged notices at every refresh.
  if (byId("notices").textContent === notices.join("")) return;
  byId("notices").replaceChildren(...notices.map((text) => html("p", { class: `notice ${tone}` }, text)));
}

export const showUnreachable = (cause) => showHealth("spam", "No answer", [cause]);

export function showFigures(totals) {
  const figure = (name, value, note) =>
    html("div", { class: "card" }, html("dt", {}, name), html("dd", {}, value), html("dd", {}, note));
  const scanned = total(totals);
  byId("figures").replaceChildren(
    figure("Scanned", number(scanned), `${number(totals.unsure)} left unsure`),
    figure("Marked as spam", number(totals.spam), `${percent(totals.spam / (scanned || 1))} of all mail`),
    figure("Good mail marked", percent(totals.false_positive_rate), counted(totals.false_positives, "correction")),
    figure("Spam missed", percent(totals.miss_rate), counted(totals.misses, "correction")));
}

function sourceItem(source) {
  const lastEvent = source.last_event ? `last event ${moment(source.last_event)}` : "no event yet";
  return html("li", {},
    html("p", { class: `key ${source.problems.length ? "spam" : "ham"}` }, source.name),
    html("p", { class: "quiet" }, `${counted(source.lessons, "lesson")}, ${lastEvent}`),
    source.problems.map(({ problem, fix }) => html("div", { class: "notice spam" }, problem, fix && html("code", {}, fix))));
}

function showSources(sources) {
  const none = html("li", { class: "quiet" }, "No source is set. With feedback.maildirs, Thresher learns from users’ Junk folders.");
  byId("sources").replaceChildren(...(sources.length ? sources.map(sourceItem) : [none]));
}

function showModel(status) {
  const budget = status.size_budget_bytes ? ` of ${size(status.size_budget_bytes)}` : "";
  byId("model").replaceChildren(...facts({
    "Spam learnt": number(status.spam),
    "Ham learnt": number(status.ham),
    Features: number(status.features),
    Database: size(status.size_bytes) + budget,
    Started: moment(status.daemon.started),
    Version: status.daemon.version,
  }));
}

export function showStatus(status) {
  const { database_problem: problem, feedback: sources = [] } = status.daemon;
  showSources(sources);
  if (problem) return showHealth("spam", "Database fails", [`Mail keeps flowing, but the database fails: ${problem}`]);
  showModel(status);
  const notices = status.keeps_history ? [] : ["history.keep is off, so new mail is counted but not listed."];
  if (status.still_learning) {
    showHealth("unsure", "Still learning", [`No mail is marked yet: training ${status.still_learning}.`, ...notices]);
  } else if (sources.some(({ problems }) => problems.length)) {
    showHealth("unsure", "Feedback needs attention", notices);
  } else {
    showHealth("ham", "Filtering", notices);
  }
}
