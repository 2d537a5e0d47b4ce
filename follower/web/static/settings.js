// This stand's own choices. They are kept for each tab, and a new tab begins with the last ones made.

const KEY = "follower";
const PLACE_KEY = "follower place";

const STAVES_ACROSS = 23; // about as on a printed page
const STAFF_PX = { least: 22, most: 42 };
const SIZE_STEP = 1.12;

export const MOST_SIZE_STEPS = 6; // either way

function stored() {
  try {
    const own = sessionStorage.getItem(KEY);
    // What to show is not handed on: a new tab shows what the command line asked for.
    return own ? JSON.parse(own) : { ...JSON.parse(localStorage.getItem(KEY)), show: "" };
  } catch {
    return {}; // storage is switched off
  }
}

export const settings = {
  show: "",
  layout: "rolling",
  size: 0,
  dark: matchMedia("(prefers-color-scheme: dark)").matches,
  ...stored(),
};

/** The height of a staff in CSS pixels. A wide screen stands further off, and gets larger print. */
export function staffHeight() {
  const pageWidth = innerWidth / (settings.layout === "two" ? 2 : 1);
  const usual = Math.min(Math.max(pageWidth / STAVES_ACROSS, STAFF_PX.least), STAFF_PX.most);
  return usual * SIZE_STEP ** settings.size;
}

/** Where this tab was in a run, for a reload. */
export function keptPlace(place) {
  try {
    if (place) sessionStorage.setItem(PLACE_KEY, JSON.stringify(place));
    return JSON.parse(sessionStorage.getItem(PLACE_KEY));
  } catch {
    return null;
  }
}

export function change(changes) {
  Object.assign(settings, changes);
  try {
    for (const storage of [sessionStorage, localStorage]) storage.setItem(KEY, JSON.stringify(settings));
  } catch {
    // They last until the tab is closed.
  }
}
