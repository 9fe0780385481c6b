// Shows messages in the format of Meta's Cloud API as WhatsApp would.
import { NEW_TAB, button, fill, h } from "/static/lib/dom.js";

const { owner, number, desk, chat, hint, starters, problem, composer, text, attach, file, menu } = Object.fromEntries(
  [...document.querySelectorAll("[id]")].map((element) => [element.id, element]),
);
const STYLES = { "*": "b", _: "i", "~": "s", "`": "code" };
const MARKED = /(https?:\/\/\S*[^\s.,)*_]|(?<![\p{L}\p{N}])([*_~`])\S(?:.*?\S)??\2(?![\p{L}\p{N}]))/u;

async function call(path, body) {
  const sent = JSON.stringify({ owner: owner.value, ...body });
  const response = await fetch(path, { method: "POST", body: sent }).catch(() => null);
  if (!response?.ok) throw new Error("The desk did not answer. Is it still running?");
  return response;
}

function styled(words) {
  const found = MARKED.exec(words);
  if (!found) return [words];
  const [whole, , mark] = found;
  const part = mark ? h(STYLES[mark], styled(whole.slice(1, -1))) : h("a", { href: whole, ...NEW_TAB }, whole);
  return [words.slice(0, found.index), part, ...styled(words.slice(found.index + whole.length))];
}

function openMenu(rows) {
  const choose = ({ id, title }) => (menu.close(), write({ tapped: "list_reply", option: id, text: title }));
  const choices = rows.map((row) => button("", [row.title, h("small", row.description)], () => choose(row)));
  fill(menu, choices, button("", h("small", "Close"), () => menu.close())).showModal();
}

function buttons({ buttons = [], button: name, sections } = {}) {
  if (sections) return button("", `☰ ${name}`, () => openMenu(sections.flatMap(({ rows }) => rows)));
  return buttons.map(({ reply: { id, title } }) =>
    button("", title, () => write({ tapped: "button_reply", option: id, text: title })),
  );
}

function bubble(message) {
  const { type, [type]: part, from, timestamp } = message;
  const template = type === "template" && part.components[0].parameters.map((each) => each.text).join("\n");
  const words =
    (template && `_Your “${part.name}” template, filled in with:_\n${template}`) ||
    (part.body?.text ?? part.body ?? part[part.type]?.title ?? part.caption);
  const src = `api/${part.id}/file`;
  return h(
    from ? ".message.own" : ".message",
    type === "image" && h("img", { src, alt: "Your photo", onload: () => (chat.scrollTop = chat.scrollHeight) }),
    type === "audio" && h("audio", { src, controls: true }),
    words && h("p", styled(words)),
    h("time", new Date(timestamp * 1000).toLocaleTimeString([], { timeStyle: "short" })),
    buttons(part.action),
  );
}

async function look() {
  const asked = owner.value;
  const seen = await (await call("look")).json();
  if (asked !== owner.value) return;
  desk.textContent = seen.desk;
  number.textContent = `+${seen.number}`;
  if (hint.hidden) fill(starters, seen.starters.slice(0, 3).map((each) => button("", each, () => write({ text: each }))));
  hint.hidden = seen.messages.length > 0;
  const added = seen.messages.slice(chat.children.length).map(bubble);
  chat.append(...added);
  added.at(-1)?.scrollIntoView();
}

async function write(writing) {
  problem.textContent = "";
  try {
    await Promise.all([call("write", writing), look()]);
    await look();
  } catch (error) {
    problem.textContent = error.message;
    text.value ||= writing.text;
  }
}

function takeText() {
  const typed = text.value.trim();
  text.value = "";
  return typed;
}

composer.onsubmit = (event) => {
  event.preventDefault();
  if (text.value.trim()) write({ text: takeText() });
};
attach.onclick = () => file.click();
file.onchange = () => {
  const [chosen] = file.files;
  const reader = new FileReader();
  reader.onload = () => write({ file: reader.result.split(",")[1], media_type: chosen.type, text: takeText() });
  reader.readAsDataURL(chosen);
  file.value = "";
};
owner.onchange = () => (fill(chat), look());

async function keepLooking() {
  // The desk is told that a message was read, so only look while somebody can see it.
  if (!document.hidden) await look().catch(() => {});
  setTimeout(keepLooking, 1000);
}
keepLooking();
