// Joins the parts of a stand. The server decides every turn; this side draws it, and sends taps and keys.

import { setOffline, turnedOffline } from "./offline.js";
import { keepAwake } from "./awake.js";
import { connect, linkExpired } from "./connection.js";
import { element } from "./dom.js";
import { watchGestures } from "./gestures.js";
import { showTeaching, wireTeaching } from "./teaching.js";
import { offerPages, offerPiece, offerStatus, wireMenu } from "./menu.js";
import { barUnder, firstBarShown, screenSize, showPages, showPlace } from "./paper.js";
import { openMarks, watchMarks } from "./marks.js";
import { isDrawing, offerPencil, showMarks, wirePencil } from "./pencil.js";
import { keptPlace, settings, staffHeight } from "./settings.js";
import { showCaption, showNumbers, showPage, showState } from "./status.js";

const RESIZE_MS = 200;
const NOTICE_MS = 10000;

const known = {}; // the newest of each thing that the server has sent: piece, pages, lines, status, teaching, marks, place
const troubles = { link: "", page: "", marks: "" };
let isLost = false;
let notice = { text: "", timer: null }; // from the server, until it has been up for long enough

const send = connect({ opened, received, lost });
const title = () => known.piece?.titles[known.piece.index] ?? "";

function opened() {
  troubles.link = "";
  setOffline((isLost = false));
  const bookmark = known.pages?.offline ? firstBarShown() : known.status?.bookmark;
  if (bookmark) send({ bookmark, title: title() });
  else if (!known.status && keptPlace()) send(keptPlace());
  sendSetup();
}

function received(news) {
  // After a reconnection, the page stays up while the same piece is engraved again.
  const samePiece = !news.piece || news.piece.titles[news.piece.index] === title();
  const isKept = news.pages?.awaited && samePiece && known.pages?.folder;
  if (isKept) delete news.pages;
  const oldNotice = known.status?.notice;
  if (news.pages) news.pages.lines = news.lines ?? known.lines;
  Object.assign(known, news);
  if (known.status?.notice !== oldNotice) showNotice(known.status.notice);
  if (news.status?.bookmark) keptPlace({ bookmark: known.status.bookmark, title: title(), run: known.piece.run });
  if (news.pages) {
    paint();
    offerPages(news.pages);
  }
  if (news.place) {
    showPlace(news.place);
    showNumbers(news.place);
  }
  if (news.piece) offerPiece(news.piece);
  if (news.marks && !isKept) {
    offerPencil(news.marks.name);
    openMarks(news.marks.name);
  }
  if (news.teaching) showTeaching(news.teaching);
  if (news.status) {
    showState(news.status.state);
    showPage(news.status.page);
    offerStatus(news.status);
  }
  caption();
}

function showNotice(text) {
  clearTimeout(notice.timer);
  const isLasting = text.endsWith("…") || known.teaching?.page; // work in progress, and advice while teaching
  notice = { text, timer: text && !isLasting ? setTimeout(expireNotice, NOTICE_MS) : null };
}

function expireNotice() {
  notice.text = "";
  caption();
}

async function lost() {
  setOffline((isLost = true));
  // A daemon that ended its run before it left has not been lost.
  showState(known.status?.state === "stopped" ? "finished" : "disconnected");
  const isExpired = await linkExpired();
  troubles.link = isLost && isExpired ? "follower was started anew. Scan its QR code again." : "";
  caption();
}

function caption() {
  const { movements = [], movement, shown = "" } = known.piece ?? {};
  const names = [title(), movements.length > 1 && movements[movement][0], /^Part: (.*)/.exec(shown)?.[1]];
  showCaption(names.filter(Boolean).join(" · "), troubles.link || troubles.page || troubles.marks || notice.text);
}

function paint() {
  if (!known.pages) return;
  showPages(known.pages, (failed) => {
    troubles.page = failed ? "The page cannot be loaded. Trying again…" : "";
    caption();
  });
}

function turn(by) {
  if (!isLost) return send({ turn: by });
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
wirePencil();
watchMarks({
  changed: () => showMarks(),
  trouble(text) {
    troubles.marks = text;
    caption();
  },
});
watchGestures(element("music"), {
  turn,
  isDrawing,
  tap(x, y) {
    const bar = barUnder(x, y);
    if (bar) send({ goto: `@${bar}` });
  },
});
keepAwake();
