// A list that the API fills a page at a time. It changes only when asked to, so that no row moves under a pointer
// that is about to click a button.

import { get } from "./api.js";

// `list` is followed by a .list-end, which holds a note and the button for the next page.
// `query()` gives the parameters of the first page, as the controls now stand.
// `present(answer, parameters)` gives `rows`, a `note` (text or nodes), and `next`: the parameters to add for the
// following page, if there is one. It is never called with an outdated answer.
// Returns the function that loads the list anew.
export function pagedList(list, { path, query, present }) {
  const [note, button] = list.nextElementSibling.children;
  const buttonText = button.textContent;
  let wanted; // The latest request. Its `page` is absent for the first page.
  let shownQuery; // As JSON.
  let onPress; // The request that the button makes.
  let isLoading = false;

  function show(request, answer) {
    const { rows, note: words, next } = present(answer, { ...request.query, ...request.page });
    if (!request.page) list.replaceChildren();
    list.append(...rows);
    if (request.focus === document.activeElement) rows[0]?.querySelector("button")?.focus();
    shownQuery = JSON.stringify(request.query);
    showEnd(words, buttonText, next && { query: request.query, page: next });
  }

  // Rows may stay only under the query that found them.
  function showFailure(request, error) {
    if (JSON.stringify(request.query) !== shownQuery) list.replaceChildren();
    showEnd(error.message, "Try again", request, "failure");
  }

  function showEnd(words, text, request, tone = "") {
    note.replaceChildren(...[words].flat().filter(Boolean));
    note.className = tone;
    button.textContent = text;
    button.hidden = !request;
    onPress = request;
  }

  function setLoading(value) {
    isLoading = value;
    for (const node of [list, button]) node.setAttribute("aria-busy", value);
  }

  // One request at a time: the daemon would finish even those that nobody waits for.
  async function load(request) {
    wanted = request;
    if (isLoading) return;
    setLoading(true);
    if (!list.children.length) showEnd("Loading…", buttonText, null);
    try {
      const answer = await get(path, { ...request.query, ...request.page });
      if (request === wanted) show(request, answer);
    } catch (error) {
      if (request === wanted) showFailure(request, error);
    }
    setLoading(false);
    if (request !== wanted) await load(wanted);
  }

  button.addEventListener("click", () => isLoading || load({ ...onPress, focus: document.activeElement }));
  return () => load({ query: query() });
}

// Moves the focus to the next or the previous row on view. Past the last row, it loads more.
export function stepThroughRows(direction) {
  const onView = (selector) => [...document.querySelectorAll(selector)].filter((node) => node.offsetParent);
  const rows = onView(".rows > li");
  const target = Math.max(0, rows.findIndex((row) => row.contains(document.activeElement)) + direction);
  if (target < rows.length) rows[target].querySelector("button")?.focus();
  else onView(".list-end > button")[0]?.click();
}
