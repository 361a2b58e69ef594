// A reload keeps the search, the filter, the tab and the period. They stay with this tab, like the token, and out of
// the address, which goes into the browser's history and into copied links.

const fields = [...document.querySelectorAll("fieldset input, [type=search]")];
const keyOf = (field) => `place ${field.name || field.id}`;

function savePlace() {
  for (const field of fields) {
    if (field.type !== "radio" || field.checked) sessionStorage.setItem(keyOf(field), field.value);
  }
}

export function keepPlace() {
  for (const field of fields) {
    const kept = sessionStorage.getItem(keyOf(field));
    if (field.type === "radio") field.checked ||= field.value === kept;
    else field.value = kept ?? "";
  }
  // A script that changes a field fires no event, so the place is saved on leaving. A hidden tab may be unloaded unasked.
  for (const event of ["pagehide", "visibilitychange"]) addEventListener(event, savePlace);
}
