// The desk's own sign-in. It has the same calls as supabase.js.
import { API, ApiError, desk, timeLimit, unreachable } from "./desk.js";

async function post(path, body, token) {
  const response = await fetch(`${API}/auth/${path}?language=${desk.language}`, {
    method: "POST",
    signal: timeLimit(),
    headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) },
    body: JSON.stringify(body),
  }).catch(unreachable);
  if (!response.ok) throw new ApiError(response.status, await response.json().catch(() => null));
  return response;
}

export const sendCode = (email) =>
  post("code", { email }).catch((error) => {
    // The code from a moment ago is still good.
    if (error.code !== "code_just_sent") throw error;
  });

export async function checkCode(email, code) {
  const { token, member } = await (await post("sign-in", { email, code })).json().catch(unreachable);
  return { kind: "own", token, staff: !!member.role };
}

export const revoke = (token) => post("sign-out", {}, token);
