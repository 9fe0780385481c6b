import { h } from "./dom.js";
import { tellHost } from "./host.js";

export function download(name, blob) {
  if ("ReactNativeWebView" in window) return handToApp(name, blob);
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** A WebView cannot save a file by itself. */
function handToApp(name, blob) {
  const reader = new FileReader();
  reader.onload = () => tellHost("file", { name, type: blob.type, base64: reader.result.split(",")[1] });
  reader.readAsDataURL(blob);
}
