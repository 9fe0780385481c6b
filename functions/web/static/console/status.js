import { api } from "../lib/api.js";
import { formatTime } from "../lib/desk.js";
import { fill, h } from "../lib/dom.js";
import { alertEntry } from "./alerts.js";
import { pagedList } from "./list.js";
import { testAlert } from "./staff.js";
import { action, ago, badge, count, every, heading, me } from "./ui.js";

const REFRESH_EVERY = 30_000;
const LATE = 2 * 3_600_000;

const TIERS = {
  1: ["Written", "Members get written answers, checked against the articles."],
  2: ["Quoted", "Members get passages quoted from the articles."],
  3: ["Quoted", "Members get saved answers, or passages quoted from the articles."],
};
const ROLES = { small: "Most answers", large: "Hard questions", fallback: "Stand-by", embedding: "Search" };
const JOBS = { maintain: "Reminders and clean-up", backfill: "Search index", summarize: "Summaries" };

export default async function show({ element, signal }) {
  const admin = me.role === "admin";
  const troubles = h("div");
  const cards = h(".columns");
  const alerts = pagedList({ path: "/admin/alerts", key: "alerts", row: alertRow, empty: "No alert has been sent." });

  async function refresh() {
    const [ai, channels] = await Promise.all([
      api.get("/admin/ai-status"),
      api.get("/admin/alerts/channels"),
      admin && alerts.refresh(),
    ]);
    const all = [...channels.troubles, ...answerTroubles(ai), ...jobTroubles(ai.crons)];
    troubles.hidden = !all.length;
    fill(troubles, troublesCard(all));
    fill(cards, answersCard(ai), alertsCard(channels), jobsCard(ai.crons));
  }

  await refresh();
  const test = action("", "Send me a test alert", () => testAlert(me.id).then(refresh));
  fill(element, heading("Status", { actions: admin && test }), troubles, cards, admin && [h("h2", "Recent alerts"), alerts.element]);
  every(REFRESH_EVERY, refresh, signal);
}

const facts = (...pairs) => h("dl.facts", pairs.filter(Boolean).map(([name, value]) => [h("dt", name), h("dd", value)]));
const number = (value) => value.toLocaleString();
const small = (...words) => h("p.small", words);
const spent = (ai) => ai.has_key && ai.tokens_today >= ai.token_ceiling;

function troublesCard(troubles) {
  return h(
    "section.card",
    h("h2", "Needs attention"),
    troubles.map(({ problem, remedy, seen_at }) =>
      h(".callout", h("p", h("strong", problem), " ", remedy, seen_at && [" Last seen: ", ago(seen_at), "."])),
    ),
    small("Names in capitals are settings. Pass those on to whoever set the desk up."),
  );
}

function answerTroubles(ai) {
  return [
    ...ai.troubles,
    spent(ai) && {
      problem: "The desk has used today's allowance of AI, so answers are quoted.",
      remedy: "It starts afresh at midnight. To allow more, raise tokens_per_day in desk.toml.",
    },
    !ai.redis && {
      problem: "Redis does not answer, so no answer is reused and this screen cannot tell how the AI is doing.",
      remedy: "Members are still answered. Check the Upstash account, UPSTASH_REDIS_REST_URL and UPSTASH_REDIS_REST_TOKEN.",
    },
  ].filter(Boolean);
}

function answersCard(ai) {
  // Between two cooldowns the tier is 1, though no model has been seen to recover.
  const writes = ai.models.some(({ role, failing }) => role !== "embedding" && !failing);
  const tier = Math.max(ai.tier, writes ? 1 : 2);
  const [word, meaning] = TIERS[tier];
  const tone = tier === 1 ? "good" : ai.has_key ? "bad" : "plain";
  return h(
    "section.card",
    h(".row-top", h("h2", "Answers"), badge(word, tone)),
    h("p", meaning, !ai.has_key && " The desk has no key for an AI.", ai.mode !== "auto" && ` AI_TIER_MODE is ${ai.mode}.`),
    facts(
      ...ai.models.map((model) => [ROLES[model.role], [modelState(model, ai.redis), small(model.id)]]),
      ai.has_key && ["Used today", `${number(ai.tokens_today)} of ${number(ai.token_ceiling)} tokens`],
      ["To index", ai.backlog ? count(ai.backlog, "passage") : "Nothing"],
      ai.cache && ["Reused", count(ai.cache.hits, "answer")],
    ),
  );
}

function modelState({ failing, cause, cooldown_until, worked_at }, known) {
  if (failing) return [badge("Failing", "bad"), small(cause, cooldown_until && `; resting until ${formatTime(cooldown_until)}`)];
  if (worked_at) return ["Worked ", ago(worked_at)];
  return known ? "Not used yet" : "Not known";
}

function alertsCard(channels) {
  const { email, email_webhook, whatsapp, whatsapp_callback, links, operator, staff, reachable_staff, reached_staff } = channels;
  const state = (ready, needs, otherwise = "Not set up") => (ready ? "Set up" : [badge(otherwise, "warn"), small(`Needs ${needs}`)]);
  const untried = reachable_staff - reached_staff;
  const verdict = reached_staff
    ? badge(`Reach ${reached_staff} of ${staff} staff`, reached_staff === staff ? "good" : "warn")
    : badge(...(untried ? ["Not tried yet", "warn"] : ["Reach nobody", "bad"]));
  return h(
    "section.card",
    h(".row-top", h("h2", "Alerts"), verdict),
    untried > 0 && h("p", `No alert has gone to ${untried} of the staff yet. An admin can send each a test from the Staff screen.`),
    facts(
      ["E-mail", state(email, "MAIL_FROM, and SMTP_URL or RESEND_API_KEY")],
      email && ["Bounces", channels.smtp ? "Go to the sender's mailbox" : state(email_webhook, "RESEND_WEBHOOK_SECRET", "Go unnoticed")],
      ["WhatsApp", state(whatsapp, "the WHATSAPP or the GUPSHUP settings")],
      whatsapp && ["Receipts", state(whatsapp_callback, "WHATSAPP_APP_SECRET, or with Gupshup GUPSHUP_CALLBACK_SECRET")],
      ["Links", state(links, "HELPDESK_URL")],
      ["Operator", state(operator, "OPERATOR_EMAIL")],
    ),
  );
}

// A job with nothing to do is not run, however long that lasts.
const isRecent = (time) => time && Date.now() - new Date(time) <= LATE;
const isLate = (run) => !isRecent(run?.ran_at) && !isRecent(run?.idle_at);
const lastOf = (runs, name) => runs.find((run) => run.name === name);

function jobTroubles(runs) {
  return [
    isLate(lastOf(runs, "maintain")) && {
      problem: "Scheduled work is not running, so reminders and retried alerts are late.",
      remedy: "Whoever set the desk up should run “helpdesk doctor”, which says what is missing.",
    },
    runs.some(({ result }) => result.failed_jobs) && {
      problem: "Some scheduled work failed when it last ran.",
      remedy: "It is tried again by itself. If this lasts, whoever set the desk up can find “job_failed” in its logs.",
    },
  ].filter(Boolean);
}

function jobsCard(runs) {
  function lastRun(run) {
    if (!run) return badge("Has not run", "warn");
    return [ago(run.ran_at), " ", isLate(run) && badge("Late", "bad"), run.result.failed_jobs > 0 && badge("Failed", "bad")];
  }
  return h(
    "section.card",
    h("h2", "Scheduled work"),
    facts(...Object.entries(JOBS).map(([name, label]) => [label, lastRun(lastOf(runs, name))])),
  );
}

const alertRow = (alert) =>
  alert.conversation_id
    ? h("a.row", { href: `#/conversations/${alert.conversation_id}` }, alertEntry(alert))
    : h(".row", alertEntry(alert));
