// Sign-in by e-mail code, through Supabase Auth's REST interface.
import { ApiError, desk, say, timeLimit, unreachable } from "./desk.js";
import { recall } from "./stored.js";

async function post(path, body, refusal, token) {
  const { url, anon_key } = desk.sign_in.supabase;
  const response = await fetch(`${url}/auth/v1/${path}`, {
    method: "POST",
    signal: timeLimit(),
    headers: {
      apikey: anon_key,
      "Content-Type": "application/json",
      ...(token && { Authorization: `Bearer ${token}` }),
    },
    body: JSON.stringify(body),
  }).catch(unreachable);
  if (response.ok) return response;
  // A project that asks for a CAPTCHA refuses everybody, which is no fault of their address.
  const ours = response.status >= 500 || (await response.text().catch(unreachable)).includes("captcha");
  const key = response.status === 429 ? "sign_in.too_often" : ours ? "failed" : refusal;
  throw new ApiError(response.status, { error: { message: say(key) } });
}

async function asSession(response) {
  const { access_token, refresh_token } = await response.json().catch(unreachable);
  return { kind: "email", token: access_token, refresh_token };
}

export const sendCode = (email) => post("otp", { email, create_user: true }, "sign_in.bad_email");

export const checkCode = (email, token) =>
  post("verify", { type: "email", email, token }, "sign_in.bad_code").then(asSession);

/** A new session, or null when the old one is over. An outage throws, and signs nobody out. */
export async function refresh() {
  // A refresh token works once, and another tab may have stored its successor.
  const refresh_token = recall("session")?.refresh_token;
  if (!refresh_token) return null;
  try {
    return await asSession(await post("token?grant_type=refresh_token", { refresh_token }, "failed"));
  } catch (error) {
    if ([400, 401, 403].includes(error.status)) return null;
    throw error;
  }
}

export const revoke = (token) => post("logout?scope=local", {}, "failed", token);
