// The desk's chat for an Expo app, or any other with `fetch`. Copy this file; it has no dependencies.

export interface RateLimit {
  limit: number;
  used: number;
  remaining: number;
  resets_at: string;
  is_paid_member: boolean;
  upgrade_available: boolean;
}

export interface Contact {
  label: string;
  phone: string | null;
  email: string | null;
  url: string | null;
  emergency: boolean;
}

export interface Source {
  id: string;
  title: string;
  category: string | null;
  passage: string;
  url: string | null;
}

/** A passage that may answer the question. Both texts are plain. */
export interface Choice {
  id: string;
  label: string;
  preview: string;
}

export interface Started {
  conversation_id: string;
  message: string;
  rate_limit: RateLimit;
}

export interface Reply {
  message_id: string;
  /** Markdown. */
  content: string;
  language: string;
  classification: "informational" | "guidance" | "urgent";
  answered: boolean;
  sources: Source[];
  /** When there are any, `content` lists them too, and the member may send one's number. */
  choices: Choice[];
  suggestions: string[];
  contacts: Contact[];
  can_escalate: boolean;
  with_staff: boolean;
  remaining_messages: number;
  rate_limit: RateLimit;
}

export interface Escalated {
  escalation_id: string;
  message: string;
  contacts: Contact[];
}

export interface Conversation {
  id: string;
  title: string | null;
  with_staff: boolean;
  messages: {
    id: string;
    role: "user" | "assistant" | "staff" | "system";
    content: string;
    choices: Choice[];
  }[];
}

interface Refusal {
  error?: { code: string; message: string };
  contacts?: Contact[];
  rate_limit?: RateLimit;
}

/** `message` is in the member's language. Show `body.contacts` too, when there are any. */
export class DeskError extends Error {
  constructor(
    readonly status: number,
    readonly body: Refusal,
  ) {
    super(body.error?.message ?? `HTTP ${status}`);
  }
}

/** Gives the member's access token. `expired` says that the last one was refused. */
export type GetToken = (why: { expired: boolean }) => Promise<string | null | undefined>;

export function helpDesk(origin: string, getToken: GetToken) {
  async function call<T>(path: string, body?: object, headers = {}, expired = false): Promise<T> {
    const response = await fetch(`${origin}/functions/v1/chat/${path}`, {
      method: body ? "POST" : "GET",
      body: body && JSON.stringify(body),
      headers: {
        Authorization: `Bearer ${await getToken({ expired })}`,
        "Content-Type": "application/json",
        ...headers,
      },
    });
    if (response.ok) return response.json();
    if (response.status === 401 && !expired) return call(path, body, headers, true);
    throw new DeskError(response.status, await response.json().catch(() => ({})));
  }

  return {
    start: (language?: string) => call<Started>("start", { language }),
    /** Make one `key` for each message, and use it again for every retry of that message. */
    send: (conversation_id: string, message: string, key: string) =>
      call<Reply>("message", { conversation_id, message }, { "Idempotency-Key": key }),
    /** Take a choice, which is free. For none of them, give `{ id: "none", label: "None of these" }`. */
    choose: (conversation_id: string, { id, label }: Pick<Choice, "id" | "label">, key: string) =>
      call<Reply>("message", { conversation_id, message: label, choice: id }, { "Idempotency-Key": key }),
    read: (id: string) => call<Conversation>(`conversations/${id}`),
    rateLimit: () => call<RateLimit>("rate-limit"),
    escalate: (conversation_id: string, reason?: string) =>
      call<Escalated>("escalate", { conversation_id, reason }),
  };
}

/** For a WebView's `onMessage`: the script that hands the token over, if the page asked for it. */
export async function tokenScript(origin: string, event: { url: string; data: string }, getToken: GetToken) {
  if (event.url !== origin && !event.url.startsWith(`${origin}/`)) return null;
  const { type, detail } = JSON.parse(event.data);
  if (type !== "helpdesk:token-needed") return null;
  const message = JSON.stringify({ type: "helpdesk:token", detail: await getToken(detail) });
  // The WebView may have moved to another site meanwhile.
  return `if (location.origin === ${JSON.stringify(origin)}) postMessage(${message}, location.origin); true;`;
}
