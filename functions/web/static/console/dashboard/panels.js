import { h } from "../../lib/dom.js";
import { card } from "../articles/common.js";
import { articleLink, count, languageName } from "../ui.js";
import { bars, chart, table } from "./charts.js";
import { compact, day, dollars, duration, number, percent } from "./formats.js";

const TIERS = { 1: "Tier 1: written by the AI", 2: "Tier 2: quoted", 3: "Tier 3: cached or quoted" };

const tile = (label, value, note) =>
  h(".card.tile", h("dt", label), h("dd", h("strong", value), h("span.small", note)));

export function panels({ first, last, time_zone, total, days, languages, tiers, categories, articles, models }) {
  const missed = (figures) => figures.questions - figures.answered;
  const thumbs = total.thumbs_up + total.thumbs_down;
  const waited = total.first_reply_seconds;
  const overTime = (title, note, series, options) => card(title, note, chart(title, days, series, options));
  const shares = (counts, name) =>
    bars(
      Object.entries(counts)
        .sort(([, one], [, other]) => other - one)
        .map(([key, value]) => [name(key), value]),
      total.questions,
    );

  return [
    h("p.small.wide", `${day(first, "numeric")} to ${day(last, "numeric")}, in ${time_zone} time`),
    h(
      "dl.tiles.wide",
      tile(
        "Questions",
        number(total.questions),
        `${number(Math.round((10 * total.questions) / days.length) / 10)} a day`,
      ),
      tile("Answered", percent(total.answered / total.questions), `${number(missed(total))} not covered`),
      tile("Thumbs up", percent(total.thumbs_up / thumbs), `of ${count(thumbs, "rating")}`),
      tile(
        "Escalations",
        number(total.escalations),
        waited == null ? "no reply to time" : `first reply in ${duration(waited * 1000)} (median)`,
      ),
      tile(
        "Time to answer",
        duration(total.median_ms),
        total.p95_ms ? `95% within ${duration(total.p95_ms)}` : "median",
      ),
      tile(
        "Estimated cost",
        dollars(total.cost_usd),
        total.cost_usd == null ? "a model’s price is unknown" : `${compact(total.tokens_in + total.tokens_out)} tokens`,
      ),
    ),
    wide(overTime("Questions", null, { Answered: (one) => one.answered, "Not covered": missed })),
    card(
      "What people ask about",
      "By the category of the article that answered.",
      bars(
        [
          ...categories.map(({ name, answers }) => [name ?? "No category", answers]),
          [h("a", { href: "#/gaps" }, "Not covered"), missed(total), ".second"],
        ],
        total.questions,
      ),
    ),
    card(
      "Most cited articles",
      "With the share of answers that cited each.",
      bars(
        articles.map(({ id, name, answers }) => [
          name ? h("a", { href: articleLink(id) }, name) : `${id} (deleted)`,
          answers,
        ]),
        total.answered,
      ),
    ),
    total.offered > 0 &&
      card(
        "Choices",
        "Questions where the assistant was unsure. One that a choice answered counts as answered.",
        bars(
          [
            ["A choice answered it", total.chosen],
            ["None did", total.offered - total.chosen, ".second"],
          ],
          total.offered,
        ),
      ),
    card("Languages", null, shares(languages, languageName)),
    card(
      "Tiers",
      null,
      shares(tiers, (tier) => TIERS[tier]),
    ),
    overTime("Thumbs", null, { Up: (one) => one.thumbs_up, Down: (one) => one.thumbs_down }),
    overTime("Escalations", null, { Opened: (one) => one.escalations }),
    overTime(
      "Time to answer",
      null,
      { Median: (one) => one.median_ms, "95% within": (one) => one.p95_ms },
      { lines: true, format: duration },
    ),
    overTime("Tokens", null, { In: (one) => one.tokens_in, Out: (one) => one.tokens_out }, { axis: compact }),
    models.length > 0 && wide(modelUse(models)),
  ];
}

function wide(element) {
  element.classList.add("wide");
  return element;
}

const modelUse = (models) =>
  card(
    "Cost by model",
    "For answers, at list prices in US dollars. Embeddings and summaries are not counted.",
    table(
      "Cost by model",
      ["Model", "In", "Out", "Cost"],
      models.map((use) => [
        use.model,
        compact(use.tokens_in),
        compact(use.tokens_out),
        use.cost_usd == null ? "unknown" : dollars(use.cost_usd),
      ]),
    ),
  );
