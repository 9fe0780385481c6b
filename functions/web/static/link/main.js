// The page of a one-time link. Mail scanners open links and run their scripts, so only a tap uses it.
import { loadDesk } from "../lib/desk.js";
import { fill, h } from "../lib/dom.js";
import { setSession } from "../lib/session.js";
import { askToSignIn } from "../lib/sign-in.js";
import { recall } from "../lib/stored.js";

// A second link differs only in its fragment, so pasting it here loads no page.
addEventListener("hashchange", () => location.reload());

async function start() {
  const link = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const session = await askToSignIn({ link: link.email && link.code && link });
  setSession(session);
  location.replace(session.staff ? "/admin" : "/");
}

loadDesk(recall("language")).then(start, () =>
  fill(document.body, h("p", "The help desk could not be reached. Please open the link again.")),
);
