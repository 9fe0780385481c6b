import { desk } from "./desk.js";
import { hosted, onHost, tellHost } from "./host.js";
import { keep, recall } from "./stored.js";

const HOST_WAIT = 10_000;

/** `kind` is "host", "own", "email" (Supabase), "demo" or "guest". A guest has no token until they write. */
export let session = {};
let renewing, hostAnswered;

onHost("token", (token) => hostAnswered?.(token));

// Signing in or out in one tab does so in all.
addEventListener("storage", ({ key }) => {
  const changed = key === "helpdesk.session" && owner(recall("session") ?? {}) !== owner();
  if (changed && session.kind !== "host") location.reload();
});

/** Whose session this is. Drafts are kept under it, since people share phones. */
export function owner({ kind, token } = session) {
  try {
    return kind === "guest"
      ? kind
      : JSON.parse(atob(token.split(".")[1].replace(/-/g, "+").replace(/_/g, "/"))).sub;
  } catch {
    return "";
  }
}

const drafts = () => recall(`drafts.${owner()}`) ?? {};
export const recallDraft = (name) => drafts()[name];
/** An empty draft is removed. Signing out removes them all. */
export const keepDraft = (name, draft) => keep(`drafts.${owner()}`, { ...drafts(), [name]: draft || undefined });

export function setSession(next) {
  const stored = recall("session");
  if (stored?.kind === "guest" && stored.token && next.kind !== "guest") {
    keep(`guest.${owner(next)}`, stored.token);
    keep("session", null);
  }
  // A host's token stays in memory, so that signing out there signs out here.
  if (next.kind !== "host") keep("session", next);
  session = next;
}

/** Resolves once somebody is signed in, showing the sign-in screen if need be. */
export async function signIn({ guests = false } = {}) {
  const stored = recall("session");
  const member = stored?.kind !== "guest" && stored;
  const guest = guests && desk.sign_in.guests && (stored ?? { kind: "guest" });
  setSession((await fromHost()) || member || guest || (await fromScreen()));
}

/** Replace a token that was refused. Requests that fail together share one renewal. */
export async function renew(refused) {
  if (refused !== session.token) return;
  renewing ??= freshSession()
    .then(switchTo)
    .finally(() => (renewing = null));
  await renewing;
}

export async function switchTo(next) {
  const same = owner(next) === owner() && next.token;
  setSession(next);
  // What is on the screen or on its way belongs to the one who was here before.
  if (!same) await new Promise(() => location.reload());
}

export async function signOut() {
  await (await import("./sign-in.js")).leave(session, owner());
}

async function freshSession() {
  if (session.kind === "guest") return { kind: "guest" };
  const renewed = session.kind === "email" ? (await import("./supabase.js")).refresh() : fromHost(true);
  return (await renewed) || fromScreen();
}

async function fromHost(expired = false) {
  if (!hosted) return null;
  const token = await new Promise((resolve) => {
    hostAnswered = resolve;
    setTimeout(resolve, HOST_WAIT);
    tellHost("token-needed", { expired });
  });
  return token && token !== session.token && { kind: "host", token };
}

const fromScreen = async () => (await import("./sign-in.js")).askToSignIn();
