import { fill, h } from "../lib/dom.js";
import { pagedList } from "./list.js";
import { conversationRow } from "./people.js";
import { heading, remember, searchBox } from "./ui.js";

export default async function show(screen) {
  const { element, parts, query } = screen;
  if (parts[0]) return (await import("./case.js")).default(screen);

  const list = pagedList({
    path: "/admin/conversations",
    key: "conversations",
    filter: () => Object.fromEntries(query),
    row: conversationRow,
    empty: () => (query.size ? "No conversation matches." : "Nobody has asked anything yet."),
  });
  await list.reload();
  fill(
    element,
    heading("Conversations", {
      note: query.has("member") && ["Of one member. ", h("a", { href: "#/conversations" }, "Show everybody's")],
    }),
    searchBox("Search messages, names and e-mails", query.get("search"), (words) => {
      remember(query, "search", words);
      list.reload();
    }),
    list.element,
  );
}
