import { h } from "../lib/dom.js";

/** A letter as it will be printed. Blocks that differ from those of an `earlier` draft stand out. */
export function preview(draft, earlier) {
  const before = earlier && new Set(earlier.preview.map((block) => block.text));
  return h(
    "article.paper",
    { lang: draft.letter.language, dir: "auto" },
    draft.preview.map(({ style, text, missing }) => {
      const fresh = before && !before.has(text);
      return h(`p.paper-${style}${missing ? ".missing" : ""}${fresh ? ".fresh-text" : ""}`, text);
    }),
  );
}
