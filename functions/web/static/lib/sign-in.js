// The sign-in screen. It covers the page without leaving it, so the address and any draft are still there.
import { contactList } from "./contacts.js";
import { ApiError, desk, loadAllWording, loadDesk, say, timeLimit, unreachable } from "./desk.js";
import { field, form } from "./dialog.js";
import { CROSS, NEW_TAB, button, fill, h, iconButton } from "./dom.js";
import { framed, tellHost } from "./host.js";
import * as own from "./own-sign-in.js";
import { keep, recall } from "./stored.js";
import * as hosted from "./supabase.js";

const CODE_LIFE = 3_600_000;

/** Resolves to a session. An `optional` screen can be closed, and then resolves to null. `link` is a one-time link's. */
export async function askToSignIn({ optional = false, link } = {}) {
  await loadAllWording();
  return new Promise((resolve) => {
    let session = null;
    const screen = h("dialog.sign-in", { "aria-labelledby": "sign-in-title", onclose });
    const languageBefore = desk.language;

    function onclose() {
      if (!session && !optional) return screen.showModal();
      screen.remove();
      if (desk.language !== languageBefore) dispatchEvent(new Event("helpdesk:language"));
      resolve(session);
    }

    function done(signedIn) {
      session = signedIn;
      screen.close();
    }

    async function draw() {
      const { demo, email, supabase } = desk.sign_in;
      const byCode = email ? own : supabase && hosted;
      const close = optional ? () => screen.close() : framed && (() => tellHost("close"));
      fill(
        screen,
        h(".sign-in-tools", languageButtons(draw), close && iconButton(CROSS, say("close"), close)),
        h(
          ".stack",
          h("img", { src: "/logo", alt: "", width: 56, height: 56 }),
          h("h1", { id: "sign-in-title" }, desk.name),
          link
            ? linkStep(link, done)
            : [
                demo && (await demoMembers(done)),
                byCode && emailSteps(byCode, done),
                !demo && !byCode && h("p", say("sign_in.elsewhere")),
              ],
          h("h2", say("need_help_now")),
          contactList(),
          h("p.small", say("privacy", { months: desk.retention_months }), " ", privacyLink()),
        ),
      );
      if (!screen.open) document.body.appendChild(screen).showModal();
      screen.querySelector("input, form button")?.focus();
    }
    draw();
  });
}

export async function leave(session, owner) {
  await { own, email: hosted }[session.kind]?.revoke(session.token).catch(() => {});
  for (const name of ["session", `drafts.${owner}`, `outbox.${owner}`]) keep(name, null);
  location.replace(location.pathname);
}

const privacyLink = () =>
  desk.links.privacy && h("a", { href: desk.links.privacy, ...NEW_TAB }, say("privacy_link"));

function languageButtons(redraw) {
  if (!("translated" in document.documentElement.dataset)) return null;
  const others = Object.entries(desk.languages).filter(([code]) => code !== desk.language);
  return others.map(([code, name]) =>
    button(".quiet", h("span", { lang: code }, name), async () => {
      await loadDesk(code);
      keep("language", code);
      redraw();
    }),
  );
}

async function demoMembers(done) {
  const call = async (path, options) => {
    const response = await fetch(`/demo/${path}`, { ...options, signal: timeLimit() }).catch(unreachable);
    if (!response.ok) throw new ApiError(response.status, await response.json());
    return response.json();
  };
  try {
    const { members } = await call("members");
    const choices = members.map(({ kind }) => h("button", { value: kind }, say(`sign_in.demo_${kind}`)));
    return form([h("p", say("sign_in.demo")), choices], [], async (_, { value }) => {
      const { token } = await call("sign-in", { method: "POST", body: JSON.stringify({ kind: value }) });
      done({ kind: "demo", token });
    });
  } catch (error) {
    return h("p.problem", error.message);
  }
}

const linkStep = ({ email, code }, done) =>
  form(h("p", say("sign_in.by_link", { email })), h("button.primary", say("sign_in.sign_in")), () =>
    own.checkCode(email, code).then(done, (error) => {
      throw error.code === "bad_code" ? new Error(say("sign_in.bad_link")) : error;
    }),
  );

function emailSteps({ sendCode, checkCode }, done) {
  const place = h("div");
  const show = (step) => fill(place, step).querySelector("input").focus();

  function askForAddress(value) {
    keep("code", null);
    const input = h("input", { name: "email", type: "email", autocomplete: "email", required: true, value });
    const content = [h("p", say("sign_in.by_email")), field(say("sign_in.email"), input)];
    show(
      form(content, h("button.primary", say("sign_in.send_code")), async ({ email }) => {
        await sendCode(email);
        // A phone short of memory reloads the page while its owner is in the mail app.
        keep("code", { email, until: Date.now() + CODE_LIFE });
        askForCode(email);
      }),
    );
  }

  function askForCode(email) {
    const input = h("input", {
      name: "code",
      inputmode: "numeric",
      autocomplete: "one-time-code",
      required: true,
    });
    const content = [h("p", say("sign_in.code_sent", { email })), field(say("sign_in.code"), input)];
    const actions = [
      button("", say("sign_in.start_again"), () => askForAddress(email)),
      h("button.primary", say("sign_in.sign_in")),
    ];
    show(
      form(content, actions, async ({ code }) => {
        done(await checkCode(email, code.replace(/\s/g, "")));
        keep("code", null);
      }),
    );
  }

  const awaited = recall("code");
  if (awaited?.until > Date.now()) askForCode(awaited.email);
  else askForAddress();
  return place;
}
