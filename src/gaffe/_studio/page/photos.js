// A photo that is dropped on the page, or chosen, becomes a puppet.

import { Failure } from "./api.js";
import { byId } from "./dom.js";
import { previewHeight } from "./film.js";
import { toast } from "./messages.js";
import { change, store, tell } from "./store.js";
import { playhead } from "./transport.js";
import * as viewer from "./viewer.js";

// `at` is where the first was dropped on the film, if it was.
async function add(files, at) {
  const { mostBytes, refusal } = store.state.upload;
  for (const [index, file] of files.entries()) {
    if (file.size > mostBytes) throw new Failure({ refusal });
    // The server would never hear of a folder, or of a file that cannot be read.
    const bytes = await file.arrayBuffer().catch(() => {
      throw new Failure({ refusal: `cannot read ${file.name}; drop a photo, not a folder` });
    });
    toast(`Finding the figure in ${file.name}…`, "waiting");
    const where = at && !index && { at, frame: playhead.frame, height: previewHeight() };
    const { added, puppets } = await change("photo", { name: file.name, ...where }, bytes);
    const isRigged = puppets.find(({ key }) => key === added)?.joints.length > 1;
    tell("puppet", added);
    toast(isRigged ? `Added ${added}. Drag a joint, an eye or the mouth to correct it.` : `Added ${added}, but found no joints in it.`, "note");
  }
}

const hasFiles = (event) => event.dataTransfer.types.includes("Files");
const showTarget = (isShown) => (byId("drop-target").hidden = !isShown);

addEventListener("dragover", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  showTarget(true);
});
addEventListener("dragleave", ({ relatedTarget }) => relatedTarget || showTarget(false));
addEventListener("drop", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  showTarget(false);
  const isOnFilm = store.film && document.body.dataset.tool === "film";
  if (store.state) add([...event.dataTransfer.files], isOnFilm && viewer.placeOnPicture(event));
});

for (const button of document.querySelectorAll(".add-photo")) button.onclick = () => byId("photo").click();
byId("photo").onchange = ({ target }) => {
  const files = [...target.files];
  target.value = "";
  add(files);
};
