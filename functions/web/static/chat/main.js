import { api } from "../lib/api.js";
import { loadDesk } from "../lib/desk.js";
import { h } from "../lib/dom.js";
import { signIn } from "../lib/session.js";

await loadDesk();
await signIn({ guests: true });
document.body.append(h("h1", (await api.get("/chat/me")).name));
