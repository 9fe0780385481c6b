import { say } from "./desk.js";
import { CROSS, button, h, iconButton } from "./dom.js";

await loadStyles(new URL("dialog.css", import.meta.url));

/** Add a style sheet that only a module loaded on demand needs. */
export function loadStyles(href) {
  return new Promise((resolve) =>
    document.head.append(h("link", { rel: "stylesheet", href, onload: resolve, onerror: resolve })),
  );
}

/** Open a modal dialog, which is a bottom sheet on a phone. It leaves the page when it is closed. */
export function openDialog(title, ...content) {
  const dialog = h(
    "dialog.sheet",
    { "aria-label": title, onclose: () => dialog.remove() },
    h(
      ".sheet-head",
      h("h2", title),
      iconButton(CROSS, say("close"), () => dialog.close()),
    ),
    h(".sheet-body", content),
  );
  // A tap outside closes it, unless that would throw away what was typed.
  dialog.addEventListener("click", ({ target }) => {
    if (target === dialog && !dialog.querySelector("form")) dialog.close();
  });
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** A form that runs `submit(fields)` once at a time, and shows its error without losing the input. */
export function form(content, actions, submit) {
  const problem = h("p.problem", { role: "alert" });
  const element = h("form.stack", { onsubmit }, content, problem, h(".actions", actions));
  async function onsubmit(event) {
    event.preventDefault();
    if (element.hasAttribute("aria-busy")) return;
    element.setAttribute("aria-busy", true);
    problem.textContent = "";
    try {
      await submit(Object.fromEntries(new FormData(element)), event.submitter);
    } catch (error) {
      problem.textContent = error.message;
    }
    element.removeAttribute("aria-busy");
  }
  return element;
}

/** A dialog with a form, which closes when `submit` succeeds. */
export function openForm(title, content, { label, kind = ".primary", submit }) {
  const actions = [button("", say("cancel"), () => dialog.close()), h(`button${kind}`, label)];
  const dialog = openDialog(
    title,
    form(content, actions, async (fields) => {
      await submit(fields);
      dialog.close();
    }),
  );
  return dialog;
}

export const field = (label, control) => h("label.field", h("span", label), control);
