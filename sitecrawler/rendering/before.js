// Runs before the page's own scripts. The browser's flags are the real wall; this spares pages a wait at it.
window.open = () => null;
for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection", "WebTransport", "SharedWorker"]) {
  delete window[name];
}
