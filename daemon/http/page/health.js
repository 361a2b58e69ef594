// The figures, the notices and the side panels.

import { byId, facts, html } from "./dom.js";
import { counted, moment, number, percent, size, total } from "./format.js";
import { showUsers } from "./users.js";

const PROBLEMS_SHOWN = 3;

// The lines of `fix` go under the first notice.
function showHealth(tone, word, notices, fix = []) {
  byId("health").className = `pill ${tone}`;
  byId("health").textContent = word;
  const nodes = notices.map((text) => html("p", { class: `notice ${tone}` }, text));
  nodes[0]?.append(...fix.map((line) => html("code", {}, line)));
  // A screen reader would read out unchanged notices at every refresh.
  if (byId("notices").textContent === nodes.map((node) => node.textContent).join("")) return;
  byId("notices").replaceChildren(...nodes);
}

export const showUnreachable = (cause) => showHealth("spam", "No answer", [cause]);

export function showFigures(totals, isTrial) {
  const figure = (name, value, note) =>
    html("div", { class: "card" }, html("dt", {}, name), html("dd", {}, value), html("dd", {}, note));
  const scanned = total(totals);
  byId("figures").replaceChildren(
    figure("Scanned", number(scanned), `${number(totals.unsure)} left unsure`),
    figure(isTrial ? "Would be marked" : "Marked as spam", number(totals.spam), `${percent(totals.spam / (scanned || 1))} of all mail`),
    figure(isTrial ? "Good mail called spam" : "Good mail marked", percent(totals.false_positive_rate), counted(totals.false_positives, "correction")),
    figure("Spam missed", percent(totals.miss_rate), counted(totals.misses, "correction")));
}

function sourceItem(source) {
  const lastEvent = source.last_event ? `last event ${moment(source.last_event)}` : "no event yet";
  const unshown = source.problem_count - PROBLEMS_SHOWN;
  return html("li", {},
    html("p", { class: `key ${source.problems.length ? "spam" : "ham"}` }, source.name),
    html("p", { class: "quiet" }, `${counted(source.spam + source.ham, "lesson")}, ${lastEvent}`),
    source.problems.slice(0, PROBLEMS_SHOWN).map(({ where, cause, fix }) =>
      html("div", { class: "notice spam" }, `${where}: ${cause}`, fix && html("code", {}, fix))),
    unshown > 0 && html("p", { class: "quiet" }, `And ${number(unshown)} more; run thresher doctor.`));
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
  const problem = status.daemon.database_problem;
  const sources = status.daemon.feedback?.sources ?? [];
  showSources(sources);
  if (problem) return showHealth("spam", "Database fails", [`Mail keeps flowing, but the database fails: ${problem}`]);
  showModel(status);
  showUsers(status.lessons);
  const notices = status.keeps_history ? [] : ["history.keep is off, so new mail is counted but not listed."];
  if (status.trial) {
    notices.push("This is a trial: Thresher marks, holds and refuses nothing. The Trial tab compares it with the other filter.");
    byId("trial-tab").hidden = false;
  }
  if (status.marking.problem) {
    const { state, text, fix } = status.marking.problem;
    const predicate = { collapsed: "has collapsed", never_started: "has not started", at_risk: "is at risk" }[state];
    showHealth("spam", `Marking ${predicate}`, [text, ...notices], fix);
  } else if (status.still_learning) {
    showHealth("unsure", "Still learning", [`No mail is marked yet: training ${status.still_learning}.`, ...notices]);
  } else if (sources.some(({ problems }) => problems.length)) {
    showHealth("unsure", "Feedback needs attention", notices);
  } else if (status.trial) {
    showHealth("unsure", "Trial: marking nothing", notices);
  } else {
    showHealth("ham", "Filtering", notices);
  }
}
