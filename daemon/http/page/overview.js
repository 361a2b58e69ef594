// Keeps the state, the figures and the charts up to date.

import { get, hasToken } from "./api.js";
import { Histogram, Timeline } from "./charts.js";
import { byId, chosen } from "./dom.js";
import { showFigures, showStatus, showUnreachable, showWaiting } from "./health.js";

const REFRESH_MILLISECONDS = 15000;
const SLOW_MILLISECONDS = 3000;

const timeline = new Timeline(byId("timeline"));
const histogram = new Histogram(byId("histogram"));
let isLoading = false;
let isOutdated = false;

// "loading", "shown" or "missing". Figures are on view only under the period that they are for.
function setFigures(state, note = "") {
  byId("dashboard").dataset.figures = state;
  byId("figures-note").textContent = note;
}

// Returns nothing if the figures cannot be had.
async function loadStatus() {
  const timer = setTimeout(showWaiting, SLOW_MILLISECONDS);
  const status = await get("status").catch((error) => {
    if (hasToken()) showUnreachable(error.message);
  });
  clearTimeout(timer);
  if (status) showStatus(status);
  return status?.daemon.database_problem ? undefined : status;
}

async function loadFigures(status) {
  if (!status) return setFigures("missing");
  const period = chosen("period");
  const days = Number(period);
  try {
    const statistics = await get("statistics", { since: `${days}d` });
    if (period !== chosen("period")) return;
    setFigures("shown");
    showFigures(statistics.totals, status.trial);
    timeline.update(statistics, days);
    histogram.update(statistics);
  } catch (error) {
    setFigures("missing", `The figures could not be loaded. ${error.message}`);
  }
}

// One refresh at a time, so that an old answer never replaces a newer one.
export async function refreshOverview() {
  isOutdated = isLoading;
  if (isLoading || !hasToken()) return;
  isLoading = true;
  try {
    await loadFigures(await loadStatus());
  } finally {
    isLoading = false;
  }
  if (isOutdated) refreshOverview();
}

const refreshIfIdle = () => isLoading || document.hidden || refreshOverview();

byId("period").addEventListener("change", () => {
  if (byId("dashboard").dataset.figures === "shown") setFigures("loading");
  refreshOverview();
});
addEventListener("learnt", refreshOverview);
addEventListener("unanswered", refreshIfIdle);
addEventListener("visibilitychange", refreshIfIdle);
setInterval(refreshIfIdle, REFRESH_MILLISECONDS);
