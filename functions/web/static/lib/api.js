import { API, ApiError, desk, timeLimit, unreachable } from "./desk.js";
import { renew, session } from "./session.js";

// Somebody is waiting on these. Others may embed articles or carry files, and are given five minutes.
const QUICK = /^\/(chat\/(?!photos|.*pdf$)|admin\/(inbox|escalations|conversations(?!.*draft$)))/;

/** The `Response` to a successful call. `body` is sent as JSON unless it is a form or a blob. */
export async function request(method, path, { body, query, headers, signal } = {}, renewed = false) {
  const url = new URL(API + path, location);
  for (const [name, value] of Object.entries({ language: desk.language, ...query })) {
    if (value != null && value !== "" && !url.searchParams.has(name)) url.searchParams.set(name, value);
  }
  const json = body && !(body instanceof FormData || body instanceof Blob);
  const { token } = session;
  const response = await fetch(url, {
    method,
    signal: signal ?? timeLimit(QUICK.test(path) ? 20 : 300),
    body: json ? JSON.stringify(body) : body,
    headers: {
      ...(json && { "Content-Type": "application/json" }),
      ...(token && { Authorization: `Bearer ${token}` }),
      ...headers,
    },
  }).catch(unreachable);
  if (response.ok) return response;
  if (response.status === 401 && token && !renewed) {
    await renew(token);
    return request(method, path, { body, query, headers, signal }, true);
  }
  throw new ApiError(response.status, await response.json().catch(() => null));
}

async function call(...what) {
  const response = await request(...what);
  return response.status === 204 ? null : response.json().catch(unreachable);
}

export const api = {
  get: (path, query) => call("GET", path, { query }),
  post: (path, body, headers) => call("POST", path, { body, headers }),
  put: (path, body) => call("PUT", path, { body }),
  patch: (path, body) => call("PATCH", path, { body }),
  delete: (path, query) => call("DELETE", path, { query }),
};

/** An idempotency key. `randomUUID` is missing from pages that are not served over HTTPS. */
export const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
