// The network always comes first, so nobody is ever stuck on an old version. offline.js makes the copies.
addEventListener("install", () => skipWaiting());

addEventListener("fetch", (event) => {
  const { request } = event;
  const { origin, pathname } = new URL(request.url);
  if (origin !== location.origin || !/^\/($|logo$|static\/|functions\/v1\/desk$)/.test(pathname)) return;
  const copy = async () =>
    (await caches.match(request, { ignoreVary: true })) ??
    (await caches.match(request, { ignoreVary: true, ignoreSearch: true })) ??
    Response.error();
  event.respondWith(fetch(request).catch(copy));
});
