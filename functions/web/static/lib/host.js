// The page or app around this one. Only the desk's allowed origins can frame it, so the parent is trusted.
export const framed = parent !== window;
export const hosted = framed || "ReactNativeWebView" in window;

export function tellHost(type, detail) {
  const message = { type: `helpdesk:${type}`, detail };
  if (framed) parent.postMessage(message, "*");
  else window.ReactNativeWebView?.postMessage(JSON.stringify(message));
}

/** In a WebView the app posts from within the page, which is its own parent. */
export function onHost(type, listener) {
  addEventListener("message", ({ source, data }) => {
    if (source === parent && data?.type === `helpdesk:${type}`) listener(data.detail);
  });
}

// Tab has reached an end of a widget that fills the screen, and goes on from the other end.
onHost("wrap", (index) =>
  [...([...document.querySelectorAll("dialog")].pop() ?? document).querySelectorAll("*")]
    .filter((each) => each.tabIndex >= 0 && !each.disabled && each.offsetParent)
    .at(index)
    ?.focus(),
);
