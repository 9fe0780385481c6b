// A member's question, as an admin makes a phrasing of it.
import { h } from "../../lib/dom.js";

/** A follow-up means nothing on its own, so it is not linked until the admin has spelt it out. */
export const startingPhrasing = ({ text, after }) => (after ? "" : text);

export const phrasingBox = ({ language, after }, properties) =>
  h("textarea.grows", {
    rows: 1,
    lang: language,
    maxlength: 2000,
    placeholder: after ? "Write it as a whole question" : "Not linked",
    ...properties,
  });

export const askedNote = ({ text, after, conversation_id }, ...who) =>
  h(
    "p.small",
    after && `Asked “${text}” after “${after}” · `,
    who,
    " · ",
    h("a", { href: `#/conversations/${conversation_id}` }, "conversation"),
  );
