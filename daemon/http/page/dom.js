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

export function toast(text) {
  byId("toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => byId("toast").replaceChildren(), TOAST_MILLISECONDS);
}
