import { get, hasToken, keepToken } from "./api.js";
import { loadCampaigns } from "./campaigns.js";
import { Histogram, Timeline } from "./charts.js";
import { byId, chosen } from "./dom.js";
import { showFigures, showStatus, showUnreachable } from "./health.js";
import { loadHistory } from "./history.js";
import { stepThroughRows } from "./paged-list.js";
import { loadTrial } from "./trial.js";

const REFRESH_MILLISECONDS = 15000;
const VIEWS = { history: loadHistory, campaigns: loadCampaigns, trial: loadTrial };

const timeline = new Timeline(byId("timeline"));
const histogram = new Histogram(byId("histogram"));

async function refreshOverview() {
  if (!hasToken()) return;
  const days = Number(chosen("period"));
  try {
    const status = await get("status");
    showStatus(status);
    if (status.daemon.database_problem) return;
    const statistics = await get("statistics", { since: `${days}d` });
    if (days !== Number(chosen("period"))) return;
    showFigures(statistics.totals, status.trial);
    timeline.update(statistics, days);
    histogram.update(statistics);
  } catch (error) {
    showUnreachable(error.message);
  }
}

function showView() {
  for (const view of Object.keys(VIEWS)) byId(view).hidden = view !== chosen("view");
  VIEWS[chosen("view")]();
}

function start() {
  if (location.hash.startsWith("#token=")) {
    keepToken(location.hash);
    history.replaceState(null, "", location.pathname);
  }
  byId("sign-in").hidden = hasToken();
  for (const id of ["dashboard", "period", "health"]) byId(id).hidden = !hasToken();
  if (!hasToken()) return;
  refreshOverview();
  showView();
}

function focusSearch() {
  byId("view").querySelector("[value=history]").click();
  byId("text").focus();
}

addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input:not([type=radio])");
  const act = isTyping
    ? { ArrowDown: () => stepThroughRows(1) }[event.key]
    : { "/": focusSearch, j: () => stepThroughRows(1), k: () => stepThroughRows(-1) }[event.key];
  if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  act();
});
byId("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  keepToken(byId("token").value);
  event.target.reset();
  start();
});
byId("period").addEventListener("change", refreshOverview);
byId("period").addEventListener("change", () => chosen("view") === "campaigns" && loadCampaigns());
byId("view").addEventListener("change", showView);
addEventListener("hashchange", start);
addEventListener("token-refused", start);
addEventListener("learnt", refreshOverview);
setInterval(() => document.hidden || refreshOverview(), REFRESH_MILLISECONDS);
start();
