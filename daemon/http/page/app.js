import { hasToken, keepToken } from "./api.js";
import { loadCampaigns } from "./campaigns.js";
import { byId, chosen } from "./dom.js";
import { loadHistory } from "./history.js";
import { loadLists } from "./lists.js";
import { refreshOverview } from "./overview.js";
import { stepThroughRows } from "./paged-list.js";
import { keepPlace } from "./place.js";
import { loadTrial } from "./trial.js";

const VIEWS = { history: loadHistory, campaigns: loadCampaigns, trial: loadTrial, lists: loadLists };

function showView() {
  for (const view of Object.keys(VIEWS)) byId(view).hidden = view !== chosen("view");
  byId("view").querySelector(":checked").parentNode.hidden = false; // A reload may return to a trial that has ended.
  VIEWS[chosen("view")]();
}

// `refusal` says why the last token no longer serves.
function start(refusal = "") {
  if (location.hash.startsWith("#token=")) {
    keepToken(location.hash);
    history.replaceState(null, "", location.pathname);
  }
  byId("refusal").textContent = refusal;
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
byId("period").addEventListener("change", () => chosen("view") === "campaigns" && loadCampaigns());
byId("view").addEventListener("change", showView);
addEventListener("hashchange", () => start());
addEventListener("token-refused", ({ detail }) => start(detail));
keepPlace();
start();
