// The memory, the concordance, the glossary and the translator: each a form and a table.

import { $, about, ask, counted, handler, make, say } from "./page.js";

export function table(heads, rows, className = "", empty = "Nothing was found.") {
  if (!rows.length) return make("p", { className: "empty" }, empty);
  const line = (tag, cells) => make("tr", {}, cells.map((cell) => make(tag, {}, cell)));
  return make(
    "table",
    { className },
    make("thead", {}, line("th", heads)),
    make("tbody", {}, rows.map((cells) => line("td", cells))),
  );
}

const text = (...pieces) => make("div", { dir: "auto" }, ...pieces);
const note = (...parts) => make("small", { dir: "auto" }, parts.filter(Boolean).join(" · "));
const badge = (name, detail) => [make("b", { className: "badge" }, name), note(detail)];
const day = (date) => date.replace(/^(\d{4})(\d\d)(\d\d).*/, "$1-$2-$3");
const everySecond = (pieces, tag, properties) =>
  pieces.map((piece, n) => (n % 2 ? make(tag, properties, piece) : piece));

function withDropped({ source, dropped }) {
  const letters = [...source]; // the server counts characters, and strings count UTF-16 units
  const edges = [0, ...dropped.flatMap(({ start, end }) => [start, end]), letters.length];
  const pieces = edges.slice(1).map((end, n) => letters.slice(edges[n], end).join(""));
  return text(everySecond(pieces, "span", { className: "dropped" }));
}

const TOOLS = {
  async memory(query) {
    const tags = { same: "span", memory: "del", query: "ins" };
    const rows = (await ask("/api/memory/search", { ...query, top: 20 })).map((match) => [
      badge(`${match.score}%`, match.kind),
      [text(match.marked.map(([kind, piece]) => make(tags[kind], {}, piece))), note(match.origin, day(match.date), match.author)],
      [text(match.target), match.stored === match.target ? "" : note(`Stored as: ${match.stored}`)],
    ]);
    return table(["Match", "Source", "Translation"], rows, "labelled");
  },

  async concordance(query) {
    const rows = (await ask("/api/memory/concordance", { ...query, top: 50 })).map((found) => [
      [text(everySecond(found.source, "mark")), note(found.origin)],
      text(everySecond(found.target, "mark")),
    ]);
    return table(["The phrase", "Its likely translation"], rows);
  },

  async glossary(query) {
    const rows = (await ask("/api/glossary", query)).map((term) => [
      term.score === null ? badge("yours") : badge(term.score.toFixed(2), counted(term.frequency, "time")),
      [text(make("b", {}, term.source)), note(term.example)],
      [text(make("b", {}, term.target)), note(term.translation)],
    ]);
    return table(["Score", "Term", "Translation"], rows, "labelled");
  },

  async translate(query) {
    const lines = (await ask("/api/translate", {}, query)).filter((line) => line.segments.length);
    const rows = lines.map((line) => {
      const origins = [...new Set(line.segments.map((each) => each.origin))].join(", ");
      const trust = Math.min(...line.segments.map((each) => each.confidence));
      return [badge(trust.toFixed(2), origins), withDropped(line), text(line.text)];
    });
    return table(["Trust", "Source", "Translation"], rows, "labelled");
  },
};

export function showTool(view) {
  const [source, target] = about.languages;
  const form = $(`#${view} form`);
  if (form.reverse && !form.reverse.length) {
    form.reverse.append(new Option(`${source} → ${target}`, false), new Option(`${target} → ${source}`, true));
  }
  $("#translate textarea").placeholder = `Text to translate, ${source} → ${target}`;
  form.elements[0].focus();
  if (view === "glossary") form.requestSubmit();
}

for (const [view, tool] of Object.entries(TOOLS)) {
  const form = $(`#${view} form`);
  let latest = 0;
  form.onsubmit = handler(async () => {
    const own = ++latest;
    say("Working…");
    const found = await tool(Object.fromEntries(new FormData(form)));
    if (own !== latest) return;
    $(`#${view} .results`).replaceChildren(found);
    say("");
  });
  form.onkeydown = ({ key, ctrlKey, metaKey }) => {
    if (key === "Enter" && (ctrlKey || metaKey)) form.requestSubmit();
  };
}
