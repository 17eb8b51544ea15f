// A project's pairs of documents, and those that are in none.

import { $, address, ask, handler, make, say } from "./page.js";
import { table } from "./tools.js";

export async function showPairs() {
  const { pairs, leftovers, orphans } = await ask("/api/pairs");
  const lost = orphans.map((name) => ({ name, reason: "It has decisions, and is in no pair now." }));
  $("#pair-list").replaceChildren(
    table(["Source and target", "Trouble", "Beads", "Doubtful", "Confirmed", ""], pairs.map(row), "figures"),
  );
  $("#leftovers").replaceChildren(
    table(["Document", "Why"], [...lost, ...leftovers].map((each) => [each.name, each.reason]), "", "There are none."),
  );
  $("#add-pair").hidden = leftovers.length < 2;
  for (const select of $("#add-pair").querySelectorAll("select")) {
    const names = leftovers.map(({ name }) => make("option", { value: name }, name));
    select.replaceChildren(make("option", { value: "" }, `${select.ariaLabel}…`), ...names);
  }
}

function row({ name, source, target, reason, stands, beads, doubtful, confirmed, stale, trouble }) {
  const names = [make("bdi", {}, source), make("br"), make("bdi", {}, target)];
  const verdict = make(
    "button",
    { onclick: handler(() => judge(source, target, !stands)), hidden: name !== source },
    stands ? "Reject" : "Restore",
  );
  if (!stands) return [make("s", {}, names), "rejected", "", "", "", verdict];
  const link = make("a", { href: address("#review", { pair: name }), title: reason }, names);
  const warning = stale ? make("small", {}, `${stale} of its decisions no longer apply`) : "";
  const meter = [make("meter", { value: trouble }), ` ${Math.round(100 * trouble)}%`];
  return [[link, warning], meter, beads, doubtful, confirmed, verdict];
}

async function judge(source, target, accepted) {
  say("Saving…");
  await ask("/api/pairs", {}, { source, target, accepted });
  await showPairs();
  say("Saved", "saved");
}

$("#add-pair").onsubmit = handler(() => {
  const form = new FormData($("#add-pair"));
  return judge(form.get("source"), form.get("target"), true);
});

$("#update").onclick = handler(async () => {
  say("Updating…");
  const changed = await ask("/api/update", {}, {});
  say(changed ? "The memory and the corpus have your corrections" : "They were up to date", "saved");
});
