// Who has taught what, and how much of it counts for everybody.

import { byId, html } from "./dom.js";
import { counted, number, percent } from "./format.js";

const ACTS = ["junked", "rescued", "kept"];

function actCell({ lessons, counted: shared, error_rate: errorRate }) {
  if (!lessons) return html("td", { class: "quiet" }, "–");
  return html("td", shared < lessons ? { class: "unsure" } : {},
    `${number(shared)} of ${number(lessons)}`,
    errorRate !== null && html("small", {}, `${percent(errorRate)} wrong`));
}

export function showUsers({ admin, users, user_count: all }) {
  const hasLeft = users.some(({ left }) => left.lessons);
  const shown = hasLeft ? [...ACTS, "left"] : ACTS;
  const userRow = (acts, ...name) =>
    html("tr", {}, html("th", { scope: "row" }, name), shown.map((act) => actCell(acts[act])));
  byId("left-heading").hidden = !hasLeft;
  byId("users").parentNode.style.setProperty("--acts", shown.length);
  byId("users").replaceChildren(
    userRow(admin, html("i", {}, "The admin")),
    ...users.map((user) => userRow(user, html("bdi", {}, user.user), html("small", {}, user.pseudonym))));
  byId("users-note").textContent = users.length < all
    ? `These are the ${users.length} least reliable of ${counted(all, "user")}. Run thresher status --all-users for the rest.`
    : "";
}
