// A conversation as a text file.
import { desk, formatDate, say } from "../lib/desk.js";
import { prose } from "../lib/dom.js";
import { download } from "../lib/download.js";
import { titleOf } from "./row.js";

export function exportConversation(conversation) {
  const messages = conversation.messages.map(({ role, author, content, html, created_at, sources = [] }) => {
    const when = formatDate(created_at, { dateStyle: "medium", timeStyle: "short" });
    const who = role === "system" ? desk.name : (author ?? say(role));
    const said = html ? plain(prose(html)).replace(/\n{3,}/g, "\n\n").trim() : content;
    const cited = sources.map(({ title, url }) => `- ${title}${url ? ` (${url})` : ""}`);
    return [`${who}, ${when}`, said, ...(cited.length ? [`${say("sources")}:`, ...cited] : [])].join("\n");
  });
  const text = [`${titleOf(conversation)}\n${desk.name}`, ...messages].join("\n\n");
  // Without a byte-order mark, some phones' viewers garble ṭ and ₹.
  download(
    `${titleOf(conversation).slice(0, 60)}.txt`,
    new Blob(["\ufeff", text, "\n"], { type: "text/plain" }),
  );
}

/** What an element shows. The rendered HTML already has a line break after each block. */
function plain(node) {
  if (node.nodeType === Node.TEXT_NODE) return node.data;
  const inside = () => [...node.childNodes].map(plain).join("");
  switch (node.localName) {
    case "a":
      return withAddress(inside(), node.getAttribute("href"));
    case "ul":
    case "ol":
      return `${items(node).join("\n")}\n`;
    case "table":
      return `${[...node.rows].map(({ cells }) => [...cells].map(plain).join(" | ")).join("\n")}\n`;
    case "p":
      return `${inside()}\n`;
    case "s": // Plain text cannot strike a price out, and it would read as the current one.
      return "";
    default:
      return inside();
  }
}

function withAddress(text, href) {
  const address = href.replace(/^(tel|mailto):/, "");
  const letters = (each) => each.replace(/^https?:|[^\p{L}\d]/gu, "");
  return letters(text) === letters(address) ? text : `${text} (${address})`;
}

function items(list) {
  let number = list.start - 1;
  return [...list.children].map((item) => {
    number = item.value || number + 1;
    const mark = list.localName === "ol" ? `${number}.` : "-";
    return `${mark} ${plain(item).trim().replace(/\n+/g, "\n  ")}`;
  });
}
