// On the first screen: questions that now have an answer, and conversations worth going back to.
import { api } from "../lib/api.js";
import { say } from "../lib/desk.js";
import { CROSS, button, fill, h, iconButton } from "../lib/dom.js";
import { openArticle } from "./message.js";
import "./more.js";
import { conversationRow } from "./row.js";
import { on, state } from "./state.js";
import { news } from "./thread.js";

const SHOWN = 3;
let answers = [];

export function showNews(unseen) {
  answers = unseen;
  draw();
}

function answerCard(answer) {
  const seen = () => {
    showNews(answers.filter((each) => each !== answer));
    api.delete(`/chat/answers/${answer.id}`).catch(() => {}); // It is then offered again next time.
  };
  const read = () => openArticle({ id: answer.article_id, title: answer.title }).then(seen);
  return h(
    ".card",
    button(
      ".row",
      [
        h("b", say("news.answered")),
        h("span.small.preview", `“${answer.question}”`),
        h("span.preview", answer.title),
      ],
      read,
    ),
    iconButton(CROSS, say("dismiss"), seen),
  );
}

function draw() {
  const worthIt = ({ unread, deletes_at }, index) => unread || deletes_at || index === 0;
  const conversations = state.listed?.filter(worthIt).slice(0, SHOWN) ?? [];
  fill(
    news,
    answers.slice(0, SHOWN).map(answerCard),
    conversations.length > 0 &&
      h(
        ".recent",
        h("h3.small", say("news.carry_on")),
        conversations.map((each) => h(".card", conversationRow(each))),
      ),
  );
}

on("listed", draw);
on("language", draw);
