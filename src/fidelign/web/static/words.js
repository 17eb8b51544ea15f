// Hovering over a word lights up its counterpart.

import { make } from "./page.js";

// wordsOf(row) gives a promise of the row's tokens and links.
export function lightWords(box, wordsOf) {
  let lit = [];
  let pointer = [0, 0];
  let timer;

  function light(word) {
    const links = word?.closest(".row").links ?? [];
    const partners = links.filter((link) => link.includes(word)).flat();
    lit.forEach((each) => each.classList.remove("lit"));
    lit = links.filter((link) => link.some((each) => partners.includes(each))).flat();
    lit.forEach((each) => each.classList.add("lit"));
  }

  async function prepare(row) {
    row.links = [];
    const found = await wordsOf(row);
    const sides = [found.source, found.target].map((segments, side) => {
      const texts = row.querySelectorAll(`.side${side} .text`);
      return segments.filter((pieces) => pieces.join("")).flatMap((pieces, n) => {
        const nodes = pieces.map((piece, m) => (m % 2 ? make("span", { className: "word" }, piece) : piece));
        if (!texts[n]?.querySelector("mark")) texts[n]?.replaceChildren(...nodes);
        return nodes.filter((_, m) => m % 2);
      });
    });
    row.links = found.links.map(([source, target]) => [sides[0][source], sides[1][target]]);
    light(document.elementFromPoint(...pointer)?.closest(".word"));
  }

  box.addEventListener("pointermove", ({ target, clientX, clientY, buttons }) => {
    pointer = [clientX, clientY];
    const row = target.closest(".row");
    clearTimeout(timer);
    if (row && !row.links && !buttons) timer = setTimeout(() => prepare(row).catch(() => (row.links = null)), 80);
    light(target.closest(".word"));
  });
  box.addEventListener("pointerleave", () => light(null));
}
