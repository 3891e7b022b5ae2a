// The text of the script, or of another of its files, with the chosen line lit.

import { ask, latestOnly } from "./api.js";
import { byId, html } from "./dom.js";
import { on, store, tell } from "./store.js";

const PIECES = /((?<!!)#.*)|("[^"]*"|'[^']*')|((?<![\p{L}\d_])\d[\w.%]*)|([\p{L}_][\p{L}\d_]*(?=\())/u;
const KINDS = [null, "comment", "string", "number", "call"];
const source = byId("source");
let chosen = null;
let shown = {};
let wantsScroll = false;

function lineOf(text, index) {
  const pieces = text.split(PIECES).flatMap((piece, place) => {
    const kind = KINDS[place % KINDS.length];
    return !piece ? [] : kind ? html("span", { class: kind }, piece) : piece;
  });
  return html("div", { "data-line": index + 1 }, ...pieces);
}

const show = latestOnly(async () => {
  const { file } = chosen ?? store.state.top;
  const { text } = await ask("text", { file });
  if (text !== shown.text) source.replaceChildren(...text.replace(/\n$/, "").split("\n").map(lineOf));
  shown = { text };
  const line = chosen?.file === file ? chosen.line : null;
  const faulty = store.faults.filter(({ place }) => place.file === file);
  for (const row of source.querySelectorAll(".chosen, .faulty")) row.className = "";
  for (const { place } of faulty) source.children[place.line - 1]?.classList.add("faulty");
  const lit = source.children[line - 1];
  lit?.classList.add("chosen");
  byId("source-name").textContent = file.split(/[\\/]/).at(-1) + (line ? `:${line}` : "");
  byId("source-back").hidden = file === store.state.top.file;
  if (wantsScroll && lit) source.scrollTop = lit.offsetTop - source.clientHeight / 3;
  wantsScroll &&= !lit;
});

on("chosen", (place) => {
  [chosen, wantsScroll] = [place, true];
  show();
});
on("state", show);
// While joints are being added, the panel stays with them.
on("faults", () => (store.faults.length && !store.state.lacksJoints ? tell("chosen", store.faults[0].place) : show()));
byId("source-back").onclick = () => {
  chosen = null;
  show();
};
