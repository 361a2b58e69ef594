// The figures, the notices and the side panels.

import { byId, facts, html } from "./dom.js";
import { counted, moment, number, percent, size, total } from "./format.js";
import { showUsers } from "./users.js";

const PROBLEMS_SHOWN = 3;
const LATELY_MILLISECONDS = 24 * 60 * 60 * 1000;
const SOURCE_KINDS = { maildir: "Maildir", imap: "IMAP", hook: "Dovecot’s hook", reports: "Reports by mail" };
const MARKING_STATES = { collapsed: "has collapsed", never_started: "has not started", at_risk: "is at risk" };

const notice = (tone, text, fix = []) =>
  html("div", { class: `notice ${tone}` }, text, fix.map((line) => html("code", {}, line)));

const markStale = (ids, isStale) => ids.forEach((id) => byId(id).classList.toggle("stale", isStale));

function showPill({ tone, word }) {
  byId("health").className = `pill ${tone}`;
  byId("health").textContent = word;
}

// The first concern with a `word` goes into the pill. Each with a `text` becomes a notice, above the lines of its `fix`.
function showConcerns(concerns) {
  showPill(concerns.find(({ word }) => word) ?? { tone: "ham", word: "Filtering" });
  const nodes = concerns.filter(({ text }) => text).map(({ tone, text, fix }) => notice(tone, text, fix));
  // A screen reader would read out unchanged notices at every refresh.
  if (byId("notices").textContent === nodes.map((node) => node.textContent).join("")) return;
  byId("notices").replaceChildren(...nodes);
}

// A known fault says more than this does.
export function showWaiting() {
  if (!byId("health").matches(".spam")) showPill({ tone: "unsure", word: "Waiting for the daemon…" });
}

export function showUnreachable(cause) {
  markStale(["sources", "model", "users"], true);
  showConcerns([{
    tone: "spam",
    word: "No answer",
    text: `${cause} If it is down or hung, mail passes unjudged. Check your connection to the mail server, then run there:`,
    fix: ["sudo thresher doctor"],
  }]);
}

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

const unusedReports = ({ unused, unused_count: count }) =>
  html("div", { class: "notice unsure" }, `${counted(count, "report")} taught nothing since the daemon started. The latest:`,
    html("ul", {}, unused.map(({ queue_id: id, cause }) => html("li", {}, html("bdi", {}, id), `: ${cause}`))));

function sourceItem(source) {
  const lastEvent = source.last_event ? `last event ${moment(source.last_event)}` : "no event yet";
  const mailboxes = source.mailboxes > 0 && `, ${number(source.mailboxes)} ${source.mailboxes === 1 ? "mailbox" : "mailboxes"}`;
  const unshown = source.problem_count - PROBLEMS_SHOWN;
  return html("li", {},
    html("p", { class: `key ${source.problems.length ? "spam" : "ham"}` }, SOURCE_KINDS[source.kind], mailboxes),
    html("p", { class: "quiet" }, source.name),
    html("p", { class: "quiet" }, `Taught ${number(source.spam)} spam and ${number(source.ham)} ham; ${lastEvent}`),
    source.problems.slice(0, PROBLEMS_SHOWN).map(({ where, cause, fix }) => notice("spam", `${where}: ${cause}`, fix ? [fix] : [])),
    unshown > 0 && html("p", { class: "quiet" }, `And ${number(unshown)} more; run thresher doctor.`),
    source.unused_count > 0 && unusedReports(source));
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

// The gravest comes first.
function concernsIn(status, sources) {
  const { daemon, marking } = status;
  const meanwhile = daemon.has_model ? "Mail is still judged, by the model in memory." : "All mail passes unjudged.";
  return [
    daemon.database_problem && {
      tone: "spam",
      word: daemon.has_model ? "Database fails" : "Mail passes unjudged",
      text: `${meanwhile} The database fails: ${daemon.database_problem}`,
      fix: status.database_fix,
    },
    marking?.problem && { ...marking.problem, tone: "spam", word: `Marking ${MARKING_STATES[marking.problem.state]}` },
    status.still_learning && {
      tone: "unsure",
      word: "Still learning",
      text: `No mail is marked yet: training ${status.still_learning}. Run this on the mail server:`,
      fix: status.training_fix,
    },
    daemon.last_unjudged && Date.now() - new Date(daemon.last_unjudged) < LATELY_MILLISECONDS && {
      tone: "unsure",
      word: "Some mail passed unjudged",
      text: `${counted(daemon.scanned.unjudged, "message")} passed unjudged since the daemon started (latest: ${moment(daemon.last_unjudged)}). The log says which, and why:`,
      fix: ["journalctl -u thresher | grep unjudged"],
    },
    sources.some(({ problems }) => problems.length) && { tone: "unsure", word: "Feedback needs attention" },
    daemon.trial && {
      tone: "unsure",
      word: "Trial: marking nothing",
      text: "This is a trial: Thresher marks, holds and refuses nothing. The Trial tab compares it with the other filter.",
    },
    !status.keeps_history && { tone: "ham", text: "history.keep is off, so new mail is counted but not listed." },
  ].filter(Boolean);
}

export function showStatus(status) {
  const sources = status.daemon.feedback?.sources ?? [];
  showConcerns(concernsIn(status, sources));
  showSources(sources);
  if (status.daemon.trial) byId("trial-tab").hidden = false;
  markStale(["sources"], false);
  markStale(["model", "users"], !status.lessons); // These come from the database.
  if (!status.lessons) return;
  showModel(status);
  showUsers(status.lessons);
}
