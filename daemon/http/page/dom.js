// Every node of the page is made here, and strings only ever become text.

export const byId = (id) => document.getElementById(id);

// A function among the attributes listens for that event. Empty children are left out.
export function html(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (name === "style") Object.assign(node.style, value);
    else node.setAttribute(name, value);
  }
  node.append(...children.flat().filter(Boolean));
  return node;
}

export const chosen = (group) => byId(group).querySelector(":checked").value;

// The terms and values of a description list, without those that have no value.
export const facts = (pairs) =>
  Object.entries(pairs).flatMap(([term, value]) => (value ? [html("dt", {}, term), html("dd", {}, value)] : []));

const TOAST_MILLISECONDS = 5000;
let toastTimer;

// A failure stays until it is dismissed or replaced, since it may come long after the click. So does the offer to `undo`.
export function toast(text, isFailure = false, undo = null) {
  const dismiss = () => byId("toast").replaceChildren();
  const tryUndo = () => undo().catch((error) => toast(error.message, true, undo));
  const buttons = [undo && actionButton("Undo", "undo", tryUndo), (isFailure || undo) && html("button", { click: dismiss }, "Dismiss")];
  byId("toast").className = isFailure ? "spam" : "";
  byId("toast").replaceChildren(text, ...buttons.filter(Boolean));
  clearTimeout(toastTimer);
  if (!isFailure && !undo) toastTimer = setTimeout(dismiss, TOAST_MILLISECONDS);
}

// Shows the button as busy until `work` ends, and says why if it fails. Meanwhile, the button and those beside it do
// nothing. They are not disabled, which would take the keyboard's focus away.
export async function whileBusy(button, work) {
  if (button.parentNode.querySelector("button[aria-busy=true]")) return;
  button.setAttribute("aria-busy", true);
  try {
    await work();
  } catch (error) {
    toast(error.message, true);
  }
  button.setAttribute("aria-busy", false);
}

// A button that changes something. The second half of a double click would undo the first, so it is ignored.
export const actionButton = (text, className, work, title = "") => html("button", {
  class: className,
  title,
  click: ({ currentTarget, detail }) => detail > 1 || whileBusy(currentTarget, work),
}, text);

const TYPING_PAUSE_MILLISECONDS = 200;

// Calls `search` when the form is sent, or typing in it pauses.
export function onSearch(form, search) {
  let timer;
  form.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(search, TYPING_PAUSE_MILLISECONDS);
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    clearTimeout(timer);
    const loading = search();
    if (event.submitter) whileBusy(event.submitter, () => loading);
  });
}
