// The export form, and its progress.

import { ask } from "./api.js";
import { byId } from "./dom.js";
import { on, store } from "./store.js";
import { playhead, stretch } from "./transport.js";

byId("export").onsubmit = (event) => {
  event.preventDefault();
  const ending = byId("ending").value;
  const [first, last] =
    ending === "png" ? [playhead.frame, playhead.frame] : byId("only-range").checked ? stretch() : [1, store.film.frames];
  ask("export", { ending, first, last, scale: +byId("scale").value });
};
byId("export-stop").onclick = () => ask("stop-export");

on("export", ({ state, file, done, total, notes }) => {
  const isRunning = state === "running";
  const told = {
    running: `Frame ${done} of ${total}`,
    done: `Wrote ${file}`,
    stopped: "Stopped. Nothing was written.",
    failed: "Nothing was written.",
  };
  byId("export-status").textContent = [told[state], ...notes].join("\n");
  Object.assign(byId("progress"), { hidden: !isRunning, max: total, value: done });
  byId("export-open").textContent = isRunning ? `Export ${Math.round((100 * done) / total)}%` : "Export";
  byId("export-start").disabled = isRunning;
  byId("export-stop").hidden = !isRunning;
});
