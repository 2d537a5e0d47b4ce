// This stand's own choices. They are kept for each tab, and a new tab begins with the last ones made.

const KEY = "follower";

export const STAFF_SIZES = [18, 21, 24, 27, 30, 34, 38, 43, 49, 56]; // the height of a staff, in CSS pixels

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
  layout: "one",
  staff: 30,
  dark: matchMedia("(prefers-color-scheme: dark)").matches,
  ...stored(),
};

export function change(changes) {
  Object.assign(settings, changes);
  try {
    for (const storage of [sessionStorage, localStorage]) storage.setItem(KEY, JSON.stringify(settings));
  } catch {
    // They last until the tab is closed.
  }
}
