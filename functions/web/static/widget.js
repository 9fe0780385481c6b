// One script tag puts the desk on another site. The chat runs in a frame, loaded when it is first opened.
(() => {
  if (window.HelpDesk?.open) return;
  const LABELS = {}; // The server fills this in.
  const { src, dataset } = document.currentScript;
  const { origin } = new URL(src);
  const language = dataset.language ?? document.documentElement.lang.split("-")[0];
  const labels = LABELS[language] ?? Object.values(LABELS)[0];
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

  const root = make("help-desk", { hidden: true });
  const launcher = make("button", { style: "background-color:#0b6b62", onclick: () => show(!isOpen()) });
  const frame = make("iframe", { title: labels.open, allow: "geolocation; clipboard-write" });
  const styles = make("link", {
    rel: "stylesheet",
    href: origin + "/static/widget.css",
    onload: () => (root.hidden = false),
  });
  // While the chat fills the screen, these two stop Tab from reaching the page behind it.
  const edge = (index) => make("span", { tabIndex: 0, onfocus: () => (frame.focus(), tell("wrap", index)) });
  root.attachShadow({ mode: "open" }).append(styles, launcher, edge(-1), frame, edge(0));

  let ready, whenReady;
  const tell = (type, detail) =>
    frame.contentWindow.postMessage({ type: `helpdesk:${type}`, detail }, origin);
  const isOpen = () => launcher.getAttribute("aria-expanded") === "true";

  // Whether a person may yet reply is kept on this site, so that its other pages know to look.
  function waiting(value) {
    try {
      if (value) localStorage["helpdesk.waiting"] = 1;
      if (value === false) delete localStorage["helpdesk.waiting"];
      return localStorage["helpdesk.waiting"];
    } catch {
      // Without storage, the mark shows only on the page where the chat was opened.
    }
  }

  function mark(unread) {
    launcher.className = unread && !isOpen() ? "unread" : "";
    launcher.setAttribute("aria-label", labels[isOpen() ? "close" : unread ? "unread" : "open"]);
  }

  function load() {
    ready = new Promise((resolve) => (whenReady = resolve));
    frame.src = `${origin}/?language=${encodeURIComponent(language)}&open=${isOpen()}`;
  }

  function show(open) {
    const wasOpen = isOpen();
    launcher.setAttribute("aria-expanded", open);
    mark(false);
    if (open) {
      if (!ready) load();
      frame.focus();
      ready.then(() => tell("shown"));
    } else if (wasOpen) launcher.focus();
  }

  addEventListener("message", async (event) => {
    if (event.source !== frame.contentWindow || event.origin !== origin) return;
    const { type, detail } = event.data;
    // Until the chat has a close button of its own, the launcher stays on top of it.
    frame.className = "loaded";
    if (type === "helpdesk:ready") whenReady();
    if (type === "helpdesk:close") show(false);
    if (type === "helpdesk:news") (mark(detail.unread), waiting(detail.waiting));
    if (type === "helpdesk:source") dispatchEvent(new CustomEvent(type, { detail }));
    if (type === "helpdesk:token-needed") {
      let token;
      try {
        token = await HelpDesk.getToken?.(detail);
      } finally {
        tell("token", token);
      }
    }
  });

  window.HelpDesk = {
    ...window.HelpDesk,
    open: () => show(true),
    close: () => show(false),
    reset: () => (mark(false), ready && load()),
    ask(question) {
      show(true);
      ready.then(() => tell("ask", String(question)));
    },
  };
  show(false);
  if (waiting()) load();
  if (document.body) document.body.append(root);
  else addEventListener("DOMContentLoaded", () => document.body.append(root));
})();
