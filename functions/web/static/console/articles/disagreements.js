// Articles that disagree, or whose dates have passed.
import { api } from "../../lib/api.js";
import { fill, h } from "../../lib/dom.js";
import { action, ago, articleLink, heading, toast } from "../ui.js";
import { card } from "./common.js";
import { changeArticles } from "./selection.js";

const KINDS = {
  contacts: ["Another number than in Contacts", "Both are right"],
  figures: ["Two figures for the same thing", "Both are right"],
  past: ["All its dates have passed", "Still needed"],
};

export async function showDisagreements({ element }) {
  const list = h(".stack", h("p.empty", { role: "status" }, "Comparing the articles…"));
  const note = "Figures that differ, and dates that have passed. Some may be missed.";
  fill(element, heading("Disagreements", { back: "#/articles", note }), list);
  let findings, total;
  await load();

  async function load() {
    ({ findings, total } = await api.get("/admin/disagreements"));
    draw();
  }

  function draw() {
    fill(list, findings.map(finding), !findings.length && h("p.empty", "Nothing was found."));
  }

  async function settle(isSettled) {
    const left = findings.filter((each) => !isSettled(each));
    total -= findings.length - left.length;
    findings = left;
    return !left.length && total ? load() : draw();
  }

  function finding({ key, kind, sides }) {
    const [title, dismissal] = KINDS[kind];
    const dismiss = action(".quiet", dismissal, async () => {
      await api.delete(`/admin/disagreements/${key}`);
      await settle((each) => each.key === key);
    });
    return card(title, null, h(".versions", sides.map(side)), h(".toolbar", dismiss));
  }

  function side({ article_id: id, language, title, sentence, figure, updated_at }) {
    const at = figure ? sentence.indexOf(figure) : -1;
    const marked = at < 0 ? sentence : [sentence.slice(0, at), h("mark", figure), sentence.slice(at + figure.length)];
    async function retire() {
      await changeArticles({ ids: [id], set: { active: false } });
      toast(`“${title}” is switched off. You can switch it on again under Articles.`);
      await settle(({ sides }) => sides.some((each) => each.article_id === id));
    }
    return h(
      ".stack",
      h("p", h("strong", title), updated_at && h("span.small", " · changed ", ago(updated_at))),
      h("p.excerpt", { lang: language }, marked),
      h(
        ".toolbar",
        h("a.button", { href: id ? articleLink(id) : "#/contacts" }, "Edit"),
        id && action("", "Switch it off", retire),
      ),
    );
  }
}
