// The WebSocket to the daemon. It reconnects by itself.

const SILENCE_MS = 3500; // the server speaks each second, and a dead network closes no socket
const RETRY_MS = 500;

/** Returns a function that sends a message, or drops it while disconnected. */
export function connect({ opened, received, lost }) {
  const address = new URL("socket", location.href);
  address.protocol = "ws:";
  let socket, watchdog;

  function listen() {
    clearTimeout(watchdog);
    watchdog = setTimeout(drop, SILENCE_MS);
  }

  function drop() {
    clearTimeout(watchdog);
    socket.onopen = socket.onmessage = socket.onclose = null;
    socket.close();
    lost();
    setTimeout(dial, RETRY_MS);
  }

  function dial() {
    socket = new WebSocket(address);
    socket.onopen = opened;
    socket.onclose = drop;
    socket.onmessage = ({ data }) => {
      listen();
      received(JSON.parse(data));
    };
    listen();
  }

  dial();
  return (message) => {
    if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
  };
}

/** Whether the daemon is there and refuses this link, as it does once it is shared anew. */
export const linkExpired = () =>
  fetch(".", { method: "HEAD", signal: AbortSignal.timeout(SILENCE_MS) }).then(
    ({ status }) => status === 403,
    () => false,
  );
