// What each state is called on a screen.

export const STATE_WORDS = {
  preparing: "Preparing",
  waiting: "Waiting",
  following: "Following",
  searching: "Searching",
  paused: "Paused",
  "no-input": "No input",
  stopped: "Stopped",
  finished: "Finished",
  disconnected: "Disconnected",
};
