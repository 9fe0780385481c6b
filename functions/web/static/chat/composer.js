import { API, desk, formatTime, say } from "../lib/desk.js";
import { NEW_TAB, fill, h, icon } from "../lib/dom.js";
import { keepDraft, recallDraft } from "../lib/session.js";
import { emit, on, state } from "./state.js";

const MAX_CHARACTERS = 2000;
const AWAKE_MILLISECONDS = 5 * 60_000;

const input = h("textarea", {
  rows: 1,
  enterkeyhint: "send",
  "aria-describedby": "allowance",
  oninput,
  onkeydown,
});
input.addEventListener("input", wake);
const submit = h("button.round.primary", icon("M12 19V5M6 11l6-6 6 6"));
const allowance = h("p.small", { id: "allowance" });
export const tools = h(".tools");
export const tray = h(".tray");
export const handover = h(".handover", { role: "status" });
export const composer = h(
  ".composer",
  handover,
  tray,
  h("form", { onsubmit }, tools, input, submit),
  allowance,
);

export const upgradeLink = (limit, kind = "") =>
  limit?.upgrade_available &&
  desk.links.upgrade &&
  h(`a${kind}`, { href: desk.links.upgrade, ...NEW_TAB }, say("upgrade"));

/** On a phone the keyboard would cover half of the screen, so there it waits to be asked for. */
export const focusComposer = () => matchMedia("(hover: hover)").matches && input.focus();

export function editInComposer(text) {
  input.value = [text, input.value].filter(Boolean).join("\n");
  oninput();
  input.focus();
}

function oninput() {
  keepDraft(state.conversation.id, input.value);
  draw();
}

let wokenAt = -Infinity;

/** A function that is not running takes a second to start. It can do that while the member types. */
function wake({ timeStamp }) {
  if (timeStamp - wokenAt < AWAKE_MILLISECONDS) return;
  wokenAt = timeStamp;
  fetch(`${API}/chat/wake`, { method: "POST" }).catch(() => {});
}

function onkeydown(event) {
  // Enter also confirms a word in an input method. Safari gives that away only by the key code.
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing && event.keyCode !== 229)
    onsubmit(event);
}

function onsubmit(event) {
  event.preventDefault();
  if (submit.disabled) return;
  emit("asked", input.value.trim());
  input.value = "";
  oninput();
  input.focus();
}

function draw() {
  const { limit, conversation } = state;
  const excess = [...input.value].length - MAX_CHARACTERS;
  // A member with no messages left can still write: what is urgent always gets through.
  submit.disabled = !input.value.trim() || excess > 0 || conversation.loading || conversation.sending > 0;
  submit.setAttribute("aria-label", say("send"));
  input.setAttribute("aria-label", (input.placeholder = say("your_message")));
  input.style.height = 0;
  input.style.height = `${input.scrollHeight}px`;
  if (excess > 0) fill(allowance, h("span.problem", { role: "alert" }, say("too_long", { excess })));
  else if (conversation.with_staff) fill(allowance, say("free_with_staff"));
  else
    fill(
      allowance,
      limit && [say("quota", { ...limit, time: formatTime(limit.resets_at) }), " ", upgradeLink(limit)],
    );
}

on("drawn", () => {
  input.value = recallDraft(state.conversation.id) ?? "";
  draw();
});
on("started", ({ id }) => {
  keepDraft(id, recallDraft(null));
  keepDraft(null, "");
});
on("changed", draw);
on("language", draw);
