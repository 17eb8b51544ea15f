// The frame: views by address, the export menu, and files that are dropped on the page.

import { $, about, address, ask, counted, handler, make, say } from "./page.js";
import { showPairs } from "./pairs.js";
import { openReview, review } from "./review.js";
import { showTool } from "./tools.js";

const FORMATS = {
  tmx: "TMX", xliff: "XLIFF 1.2", xliff2: "XLIFF 2.0", tsv: "TSV", csv: "CSV", xlsx: "Excel",
  jsonl: "JSON Lines", po: "PO", lines: "Line-parallel files",
};

async function route() {
  let [view, query] = location.hash.slice(1).split("?");
  const pair = about.project ? (new URLSearchParams(query).get("pair") ?? review.pair) : "";
  if (!about.project) view = "review";
  else if (!view || !$(`main > #${CSS.escape(view)}`) || (view === "review" && pair === null)) view = "pairs";
  for (const section of $("main").children) section.hidden = section.id !== view;
  for (const tab of $("#tabs").children) tab.ariaCurrent = tab.hash === `#${view}` ? "page" : null;
  fillExports(view === "review" ? pair : undefined);
  say("");
  if (view === "review") {
    if (about.project) history.replaceState(null, "", address("#review", { pair }));
    await openReview(pair);
  } else await (view === "pairs" ? showPairs() : showTool(view));
}

function fillExports(pair) {
  const link = (name, path, query) => make("a", { href: address(path, query), download: "" }, name);
  $("#formats").replaceChildren(
    make("small", {}, pair === undefined ? "All pairs of documents" : "This pair of documents"),
    ...Object.entries(FORMATS).map(([format, name]) => link(name, "/api/export", { format, pair })),
    make("small", {}, "Review in a spreadsheet"),
    link("Write the sheet", "/api/sheet", { pair }),
    make("button", { onclick: () => $("#sheet").click() }, "Read it back…"),
  );
}

async function alignFiles(files) {
  if (files.length !== 2) throw new Error("Give two files at once: a document and its translation.");
  const form = new FormData();
  form.set("source", files[0]);
  form.set("target", files[1]);
  say("Aligning…");
  location.hash = address("#review", { pair: await ask("/api/align", {}, form) });
}

async function readSheet({ target }) {
  const form = new FormData();
  form.set("sheet", target.files[0]);
  target.value = "";
  const { applied, stale } = await ask("/api/sheet", {}, form);
  await route();
  say(`Took in ${counted(applied, "row")}${stale ? `; ${stale} no longer match the text` : ""}`);
}

async function start() {
  Object.assign(about, await ask("/api/about"));
  document.title = about.project ? `${about.project} · Fidelign` : "Fidelign";
  $("#tabs").hidden = !about.project;
  $("#keys").onclick = () => $("#help").showModal();
  $("#sheet").onchange = handler(readSheet);
  $("#choose").onchange = handler(({ target }) => alignFiles([...target.files]));
  addEventListener("click", ({ target }) => target.closest("summary") || ($("#export").open = false));
  addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
  addEventListener("drop", (event) => {
    const files = [...event.dataTransfer.files];
    if (files.length) handler(() => alignFiles(files))(event);
  });
  addEventListener("hashchange", handler(route));
  await route();
}

handler(start)();
