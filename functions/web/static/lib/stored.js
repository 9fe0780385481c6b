// A browser may refuse storage, above all to a frame. Values then last as long as the page.
const unsaved = new Map();

export function recall(name) {
  try {
    return unsaved.has(name) ? unsaved.get(name) : JSON.parse(localStorage.getItem(`helpdesk.${name}`));
  } catch {
    return null;
  }
}

/** An empty value removes the entry. */
export function keep(name, value) {
  try {
    if (value) localStorage.setItem(`helpdesk.${name}`, JSON.stringify(value));
    else localStorage.removeItem(`helpdesk.${name}`);
    unsaved.delete(name);
  } catch {
    unsaved.set(name, value);
  }
}
