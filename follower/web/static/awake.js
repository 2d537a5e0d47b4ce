// Keeps the screen on. Browsers offer the Wake Lock API only to loopback and HTTPS, so a tablet on plain
// HTTP plays a video instead: ten blank, silent seconds, made with
//   ffmpeg -f lavfi -i color=white:s=16x16:r=1 -f lavfi -i anullsrc=r=8000:cl=mono -t 10 -c:v libx264
//     -profile:v baseline -pix_fmt yuv420p -bsf:v filter_units=remove_types=6 -c:a aac -bitexact
//     -map_metadata -1 -movflags +faststart awake.mp4
// Chromium counts a video that fills the screen. Safari counts one that is not muted and has no `loop`.

import { element } from "./dom.js";

const REWIND_AT_S = 5;

export function keepAwake() {
  const video = element("awake");
  let lock = null;

  function play() {
    if (!video.src) video.src = "static/awake.mp4";
    video.play().catch(() => {}); // not allowed yet; the next touch or key tries again
  }

  async function renew(event) {
    if (document.hidden || (lock && !lock.released)) return;
    if (event?.type === "pointerup" || event?.type === "keydown") video.muted = false;
    if (navigator.wakeLock) lock = await navigator.wakeLock.request("screen").catch(play);
    else play();
  }

  video.muted = true;
  video.addEventListener("timeupdate", () => {
    if (video.currentTime > REWIND_AT_S) video.currentTime = 0;
  });
  video.addEventListener("ended", play);
  for (const type of ["visibilitychange", "pointerup", "keydown"]) document.addEventListener(type, renew);
  renew();
}
