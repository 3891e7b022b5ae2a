// Starts the page: switches tools, hands out the keys, and listens for news from the server.

import "./dividers.js";
import { byId, setPressed } from "./dom.js";
import "./export.js";
import { filmTool } from "./film.js";
import { liveTool } from "./live.js";
import { toast } from "./messages.js";
import "./params.js";
import "./photos.js";
import { puppetTool } from "./puppets.js";
import { sceneryTool } from "./scenery.js";
import "./sheet.js";
import "./source.js";
import { change, on, renew, store, take, tell } from "./store.js";
import * as viewer from "./viewer.js";

const TOOLS = { film: filmTool, live: liveTool, scenery: sceneryTool, puppets: puppetTool };
const tabs = [...document.querySelectorAll("nav button")];
let tool;
let hasOfferedRigging = false;

function use(name) {
  tool?.leave?.();
  tool = TOOLS[name];
  document.body.dataset.tool = name;
  for (const tab of tabs) setPressed(tab, tab.dataset.tool === name);
  viewer.setTool(tool);
  tool.enter();
}

on("state", () => {
  const { name, canUndo, canRedo, film, lacksJoints } = store.state;
  document.title = `${name} · gaffe studio`;
  byId("name").textContent = name;
  const size = film?.isResized ? `--size ${film.size.join("x")}` : film?.size.join(" × ");
  byId("about").textContent = film ? `${size} · ${+film.fps.toFixed(3)} fps` : "";
  byId("undo").disabled = !canUndo;
  byId("redo").disabled = !canRedo;
  byId("export-open").disabled = !film;
  for (const part of document.querySelectorAll(".needs-film")) part.inert = !film;
  if (!film) byId("viewer").ariaBusy = false;
  for (const tab of tabs) tab.disabled = !TOOLS[tab.dataset.tool].isUsable(store.state);
  document.body.classList.toggle("lacks-joints", lacksJoints);
  if (!tool.isUsable(store.state)) use("film");
  if (lacksJoints && !film && !hasOfferedRigging) use("puppets");
  hasOfferedRigging ||= lacksJoints;
});

const KEYS = {
  "+": () => viewer.zoomBy(1.25),
  "=": () => viewer.zoomBy(1.25),
  "-": () => viewer.zoomBy(0.8),
  0: viewer.actualSize,
  f: viewer.fit,
  ...Object.fromEntries(tabs.map((tab, index) => [index + 1, () => tab.click()])),
};
const CHORDS = {
  z: (event) => byId(event.shiftKey ? "redo" : "undo").click(),
  y: () => byId("redo").click(),
};

addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  const { target } = event;
  if (target.closest("form")) return;
  if (target.matches("input, select")) return void (["enter", "escape"].includes(key) && target.blur());
  if (!store.state || (target.matches("button") && [" ", "enter"].includes(key))) return;
  if (key === "escape" && document.querySelector(":popover-open")) return;
  const own = store.film || tool === puppetTool ? tool.keys : {};
  const isChord = (event.ctrlKey && key !== "control") || event.metaKey;
  const action = isChord ? CHORDS[key] : (tool.allKeys ?? (event.altKey ? null : (own[key] ?? KEYS[key])));
  if (!action) return;
  event.preventDefault();
  action(event);
});
// A clicked button gives the focus up, so that Space still plays.
addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur());
byId("quality").addEventListener("change", ({ target }) => target.blur());

for (const tab of tabs) {
  tab.onclick = () => {
    use(tab.dataset.tool);
    // Otherwise the button would keep Space and Enter from a live script.
    if (tool === liveTool) tab.blur();
  };
}
for (const name of ["undo", "redo"]) byId(name).onclick = () => change(name);
on("puppet", () => use("puppets"));
use("film");

const news = new EventSource("api/news");
news.onmessage = ({ data }) => {
  const told = JSON.parse(data);
  if (told.state) take(told.state);
  if (told.news !== store.state?.news) renew();
  byId("viewer").classList.toggle("busy", told.isBusy);
  if (told.export) tell("export", told.export);
};
news.onerror = () => {
  news.close();
  byId("about").textContent = "closed";
  toast("The studio has been closed. Start it again, and open its new address.", "refusal");
};
