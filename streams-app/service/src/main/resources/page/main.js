// Polls the overview, and shows the view that the address names: #/ or #/PIPELINE/TAB.

import { ask } from "./api.js";
import { corpus } from "./corpus.js";
import { empty, h, put } from "./dom.js";
import { remember, stages, status } from "./overview.js";
import { output, rejections } from "./recent.js";
import { tryIt } from "./tryit.js";

const POLL_MS = 1000;
const TABS = {
  rows: { title: (pipeline) => (pipeline.kind === "decode" ? "Recent annotations" : "Recent batch"), view: output },
  corpus: { title: (pipeline) => pipeline.corpus && "Corpus and feeds", view: corpus },
  rejections: { title: () => "Rejections", view: rejections },
  try: { title: () => "Try it", view: tryIt },
};

const main = document.querySelector("main");
const nav = document.querySelector("#pipelines");
let pipelines = [];
let updates = { nav: [], main: [] };
let shown = null;

/** Redraws a node when its pipeline's figures change. It must hold nothing that takes the focus. */
function live(place, node, name, draw) {
  const update = () => {
    const pipeline = pipelines.find((each) => each.name === name);
    const fresh = put(node.cloneNode(), pipeline && draw(pipeline));
    if (!fresh.isEqualNode(node)) put(node, [...fresh.childNodes]);
  };
  updates[place].push(update);
  update();
  return node;
}

function heading(level, { name, kind }, title) {
  const state = live("main", h("span.state"), name, status);
  return h("div.heading", {}, h(level, {}, title), h("span.badge", {}, kind), state);
}

function overview() {
  const card = (pipeline) =>
    h(
      "section.card",
      { "aria-label": pipeline.name },
      heading("h2", pipeline, h("a", { href: `#/${pipeline.name}/rows` }, pipeline.name)),
      live("main", h("div"), pipeline.name, stages),
    );
  return [
    h("h1", {}, "Overview"),
    h("p.lead", {}, "What this process has done since it started. Open a pipeline to see what the model is fed."),
    pipelines.map(card),
  ];
}

function details(pipeline) {
  const tab = ([key, { title }]) => title(pipeline) && h("a", { href: `#/${pipeline.name}/${key}` }, title(pipeline));
  return [
    heading("h1", pipeline, pipeline.name),
    live("main", h("div.card"), pipeline.name, stages),
    h("nav.tabs", { "aria-label": "Views" }, Object.entries(TABS).map(tab)),
    h("div", { id: "view" }),
  ];
}

function route() {
  const [, name = "", wanted] = location.hash.split("/");
  const tab = Object.hasOwn(TABS, wanted) ? wanted : "rows";
  const pipeline = pipelines.find((each) => each.name === name);
  if (shown !== name) {
    const focused = main.contains(document.activeElement);
    shown = name;
    updates.main = [];
    put(main, pipeline ? details(pipeline) : name ? empty("There is no such pipeline") : overview());
    if (focused) main.focus();
    window.scrollTo(0, 0);
  }
  if (pipeline) put(main.querySelector("#view"), TABS[tab].view(pipeline));
  document.title = pipeline ? `${name} · Melisma` : "Melisma";
  for (const link of document.querySelectorAll("nav a")) {
    const here = nav.contains(link) ? link.hash.split("/")[1] === name : link.hash.endsWith(`/${tab}`);
    link.ariaCurrent = here ? "page" : null;
  }
}

function start() {
  updates.nav = [];
  shown = null;
  const link = ({ name, kind }) =>
    h(
      "a",
      { href: `#/${name}/rows` },
      live("nav", h("span"), name, ({ phase }) => h(`span.dot.${phase}`)),
      h("span.name", {}, name),
      h("small", {}, kind),
    );
  put(nav, h("a", { href: "#/" }, "Overview"), pipelines.map(link));
  route();
}

async function poll() {
  const answer = document.hidden && pipelines.length ? undefined : await ask("").catch(() => null);
  setTimeout(poll, POLL_MS);
  if (answer !== undefined) document.querySelector("#offline").hidden = answer !== null;
  if (!answer) return;
  const names = (all) => all.map(({ name, kind }) => `${name} ${kind}`).join();
  const changed = names(answer.pipelines) !== names(pipelines);
  pipelines = answer.pipelines;
  remember(answer);
  if (changed) start();
  [...updates.nav, ...updates.main].forEach((update) => update());
}

window.addEventListener("hashchange", route);
// A file that misses the drop zone would replace the page.
for (const event of ["dragover", "drop"]) {
  window.addEventListener(event, (drag) => drag.dataTransfer?.types.includes("Files") && drag.preventDefault());
}
document.querySelector("#skip").addEventListener("click", () => main.focus());
poll();
