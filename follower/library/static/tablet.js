// The QR code for a tablet, and letting tablets in.

import { element, write } from "../../static/dom.js";
import { action, ask, open } from "./api.js";

const RISK = "Whoever has the link can open this library, add to it and record, so use a network that you trust.";

let sharing = {};

function show(answer) {
  const { on, links, switchable } = (sharing = answer);
  element("qr").hidden = !links.length;
  if (links.length) element("qr").src = `qr.svg?${new URLSearchParams({ link: links[0] })}`;
  write("link", links[0] ?? "");
  if (!on) write("sharing", `A tablet on the same network can be your stand, while this computer listens. ${RISK}`);
  else if (links.length) write("sharing", `Scan this with the tablet's camera. ${RISK}`);
  else write("sharing", "This computer is on no network, so no tablet can reach it.");
  write("share", on ? "Shut tablets out" : "Let tablets in");
  element("share").hidden = !switchable;
}

element("open-tablet").onclick = action(async () => {
  show(await ask("share"));
  open("tablet");
});
element("share").onclick = action(async ({ detail }) => detail < 2 && show(await ask("share", { on: !sharing.on })));
