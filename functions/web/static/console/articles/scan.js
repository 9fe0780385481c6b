// The picture that a draft was read from, to check the text against.
import { request } from "../../lib/api.js";
import { NEW_TAB, fill, h } from "../../lib/dom.js";
import { articlePath } from "./common.js";

export function scanPane(id, pages, signal) {
  const pictures = Array.from({ length: pages }, (_, index) => {
    const place = h("div");
    request("GET", `${articlePath(id)}/scans/${index + 1}`)
      .then(async (response) => {
        const src = URL.createObjectURL(await response.blob());
        signal.addEventListener("abort", () => URL.revokeObjectURL(src));
        fill(place, h("a", { href: src, ...NEW_TAB }, h("img", { src, alt: `Page ${index + 1} of the scan` })));
      })
      .catch((error) => fill(place, h("p.problem", error.message)));
    return place;
  });
  return h("section.card.scan", { "aria-label": "The picture" }, pictures);
}
