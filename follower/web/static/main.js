// Joins the parts of a stand. The server decides every turn; this side draws it, and sends taps and keys.

import { turnedOffline } from "./offline.js";
import { keepAwake } from "./awake.js";
import { connect, linkExpired } from "./connection.js";
import { element } from "./dom.js";
import { watchGestures } from "./gestures.js";
import { showTeaching, wireTeaching } from "./teaching.js";
import { offerPages, offerPiece, offerStatus, wireMenu } from "./menu.js";
import { barUnder, firstBarShown, screenSize, showPages, showPlace } from "./paper.js";
import { settings, staffHeight } from "./settings.js";
import { showCaption, showNumbers, showPage, showState } from "./status.js";

const RESIZE_MS = 200;

const known = {}; // the newest of each thing that the server has sent: piece, pages, status, teaching, place
const troubles = { link: "", page: "" };

const send = connect({ opened, received, lost });
const title = () => known.piece?.titles[known.piece.index] ?? "";

function opened() {
  troubles.link = "";
  const bookmark = known.pages?.offline ? firstBarShown() : known.status?.bookmark;
  if (bookmark) send({ bookmark, title: title() });
  sendSetup();
}

function received(news) {
  // After a reconnection, the page stays up while the same piece is engraved again.
  const samePiece = !news.piece || news.piece.titles[news.piece.index] === title();
  if (news.pages?.awaited && samePiece && known.pages?.folder) delete news.pages;
  Object.assign(known, news);
  if (news.pages) {
    paint();
    offerPages(news.pages);
  }
  if (news.place) {
    showPlace(news.place);
    showNumbers(news.place);
  }
  if (news.piece) offerPiece(news.piece);
  if (news.teaching) showTeaching(news.teaching);
  if (news.status) {
    showState(news.status.state);
    showPage(news.status.page);
    offerStatus(news.status);
  }
  caption();
}

async function lost() {
  showState("disconnected");
  troubles.link = (await linkExpired()) ? "follower was started anew. Scan its QR code again." : "";
  caption();
}

function caption() {
  const { movements = [], movement, shown = "" } = known.piece ?? {};
  const names = [title(), movements.length > 1 && movements[movement][0], /^Part: (.*)/.exec(shown)?.[1]];
  showCaption(names.filter(Boolean).join(" · "), troubles.link || troubles.page || known.status?.notice);
}

function paint() {
  if (!known.pages) return;
  showPages(known.pages, (failed) => {
    troubles.page = failed ? "The page cannot be loaded. Trying again…" : "";
    caption();
  });
}

function turn(by) {
  if (document.body.dataset.state !== "disconnected") return send({ turn: by });
  const pages = turnedOffline(known.pages, by);
  if (!pages) return;
  known.pages = { ...pages, offline: true };
  showPage("–");
  paint();
}

function sendSetup() {
  const { width, height } = screenSize();
  send({
    show: settings.show,
    layout: settings.layout,
    width: width / staffHeight(),
    height: height / staffHeight(),
  });
}

function refit() {
  sendSetup();
  paint();
}

let resizing;
new ResizeObserver(() => {
  clearTimeout(resizing);
  if (known.pages) resizing = setTimeout(refit, RESIZE_MS);
}).observe(element("music"));

wireMenu(send, refit);
wireTeaching(send);
watchGestures(element("music"), {
  turn,
  tap(x, y) {
    const bar = barUnder(x, y);
    if (bar) send({ goto: `@${bar}` });
  },
});
keepAwake();
