import { request } from "../lib/api.js";
import { API, ApiError, desk } from "../lib/desk.js";
import { renew, session } from "../lib/session.js";

const PATIENCE = 120_000;

/** Send a photo. `fetch` cannot report an upload's progress. */
export async function upload(conversationId, blob, onProgress, renewed = false) {
  const { token } = session;
  const body = new FormData();
  body.append("file", blob, "photo.jpg");
  const sent = Object.assign(new XMLHttpRequest(), { responseType: "json", timeout: PATIENCE });
  sent.open("POST", `${API}/chat/conversations/${conversationId}/photos?language=${desk.language}`);
  sent.setRequestHeader("Authorization", `Bearer ${token}`);
  sent.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
  await new Promise((resolve) => {
    sent.onloadend = resolve;
    sent.send(body);
  });
  if (sent.status === 200) return sent.response;
  if (sent.status !== 401 || renewed) throw new ApiError(sent.status, sent.response);
  await renew(token);
  return upload(conversationId, blob, onProgress, true);
}

/** An address for a stored photo. An `img` cannot send the token that fetching it needs. */
export async function photoAddress(id) {
  return URL.createObjectURL(await (await request("GET", `/chat/photos/${id}`)).blob());
}
