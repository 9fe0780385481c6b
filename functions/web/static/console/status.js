import { api } from "../lib/api.js";
import { formatTime } from "../lib/desk.js";
import { fill, h } from "../lib/dom.js";
import { alertEntry } from "./alerts.js";
import { pagedList } from "./list.js";
import { testAlert } from "./staff.js";
import { action, ago, badge, every, heading, me } from "./ui.js";

const REFRESH_EVERY = 30_000;
const LATE = 26 * 3_600_000;

const TIERS = {
  1: ["good", "Members get written answers, checked against the articles."],
  2: ["warn", "Members get sentences quoted from the articles."],
  3: ["bad", "Members get saved answers, or sentences quoted from the articles."],
};

const JOBS = { maintain: "Alerts and clean-up", backfill: "Search index", summarize: "Summaries" };

export default async function show({ element, signal }) {
  const admin = me.role === "admin";
  const cards = h(".columns");
  const alerts = pagedList({ path: "/admin/alerts", key: "alerts", row: alertRow, empty: "No alert has been sent." });

  async function refresh() {
    const [ai, channels] = await Promise.all([
      api.get("/admin/ai-status"),
      api.get("/admin/alerts/channels"),
      admin && alerts.refresh(),
    ]);
    fill(cards, aiCard(ai), channelsCard(channels), jobsCard(ai.crons));
  }

  await refresh();
  const test = action("", "Send me a test alert", () => testAlert(me.id).then(alerts.refresh));
  fill(element, heading("Status", { actions: admin && test }), cards, admin && [h("h2", "Recent alerts"), alerts.element]);
  every(REFRESH_EVERY, refresh, signal);
}

const facts = (...pairs) => h("dl.facts", pairs.filter(Boolean).map(([name, value]) => [h("dt", name), h("dd", value)]));
const number = (value) => value.toLocaleString();

function aiCard(ai) {
  const [tone, meaning] = TIERS[ai.tier];
  const half = ({ failures, cooldown_until, cause }) => {
    if (!failures) return "No failures";
    const pause = cooldown_until ? `, paused until ${formatTime(cooldown_until)}` : "";
    return `${failures} failed in a row${pause}${cause ? ` (${cause})` : ""}`;
  };
  return h(
    "section.card",
    h(".row-top", h("h2", "AI"), badge(`Tier ${ai.tier}`, tone)),
    h("p", meaning, " ", whyNotFirst(ai)),
    ai.retired_models.length > 0 && h("p.problem", `Gemini no longer has ${ai.retired_models.join(" or ")}.`),
    facts(
      ai.has_key && ["Answers", half(ai.generation)],
      ai.has_key && ["Embeddings", half(ai.embedding)],
      ai.has_key && ["Tokens today", `${number(ai.tokens_today)} of ${number(ai.token_ceiling)}`],
      ["To index", ai.backlog ? `${number(ai.backlog)} passages` : "Nothing"],
      ["Cache", ai.cache ? `${number(ai.cache.entries)} saved, ${number(ai.cache.hits)} reused` : badge("Redis is down", "bad")],
    ),
  );
}

function whyNotFirst({ tier, has_key, mode, tokens_today, token_ceiling }) {
  if (mode !== "auto") return `AI_TIER_MODE is ${mode}.`;
  if (!has_key) return "The desk has no Gemini key.";
  return tier > 1 && (tokens_today >= token_ceiling ? "Today's tokens are used up." : "Gemini is failing.");
}

function channelsCard({ email, whatsapp, whatsapp_callback, links, operator, reachable_staff }) {
  const state = (ready, needs) => (ready ? "Set up" : [badge("Not set up", "warn"), h("p.small", `Needs ${needs}`)]);
  return h(
    "section.card",
    h(".row-top", h("h2", "Alerts"), reachable_staff ? badge(`Reach ${reachable_staff} staff`, "good") : badge("Reach nobody", "bad")),
    facts(
      ["E-mail", state(email, "RESEND_API_KEY and RESEND_FROM")],
      ["WhatsApp", state(whatsapp, "the GUPSHUP settings")],
      whatsapp && ["Receipts", state(whatsapp_callback, "GUPSHUP_CALLBACK_SECRET")],
      ["Links", state(links, "HELPDESK_URL")],
      ["Operator", state(operator, "OPERATOR_EMAIL")],
    ),
  );
}

function jobsCard(runs) {
  function lastRun(name) {
    const run = runs.find((each) => each.name === name);
    if (!run) return badge("Has not run", "warn");
    const late = Date.now() - new Date(run.ran_at) > LATE;
    return [ago(run.ran_at), " ", late && badge("Late", "bad"), run.result.failed_jobs > 0 && badge("Failed", "bad")];
  }
  return h(
    "section.card",
    h("h2", "Scheduled work"),
    facts(...Object.entries(JOBS).map(([name, label]) => [label, lastRun(name)])),
  );
}

const alertRow = (alert) =>
  alert.conversation_id
    ? h("a.row", { href: `#/conversations/${alert.conversation_id}` }, alertEntry(alert))
    : h(".row", alertEntry(alert));
