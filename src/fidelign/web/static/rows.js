// A long list of which only the chunks near the screen have their rows.

import { make } from "./page.js";

const CHUNK = 40; // rows
const GUESS = 64; // pixels of a row that has not been seen

export class Rows {
  // load(first, count) gives a promise of elements. seen(first, last) is told what is in view.
  constructor(box, load, seen, fail) {
    Object.assign(this, { box, load, seen, fail, count: 0, era: 0, awaited: [] });
    this.watcher = new IntersectionObserver(
      (entries) => entries.forEach((each) => (each.isIntersecting ? this.fill(each.target).catch(fail) : this.empty(each.target))),
      { root: box, rootMargin: "1600px 0px" },
    );
    box.addEventListener("scroll", () => this.tell(), { passive: true });
  }

  row(index) {
    return this.box.children[Math.floor(index / CHUNK)]?.children[index % CHUNK];
  }

  isInView(index) {
    const [own, frame] = [this.row(index), this.box].map((each) => each?.getBoundingClientRect());
    return Boolean(own) && own.bottom > frame.top && own.top < frame.bottom;
  }

  // Show the present rows all at once, with one of them staying where it is on the screen.
  async refresh(count, steady) {
    const era = ++this.era;
    const near = Math.floor(Math.min(steady, count - 1) / CHUNK);
    const wanted = new Set([near]);
    [...this.box.children].forEach((chunk, n) => chunk.firstChild && n * CHUNK < count && wanted.add(n));
    const loaded = await Promise.all([...wanted].map(async (n) => [n, await this.load(n * CHUNK, CHUNK)]));
    if (era !== this.era) return;
    const top = this.row(steady)?.getBoundingClientRect().top;
    this.resize(count);
    for (const [n, rows] of loaded) this.put(this.box.children[n], rows);
    if (top !== undefined && this.row(steady)) this.box.scrollTop += this.row(steady).getBoundingClientRect().top - top;
    this.tell();
  }

  clear() {
    this.era++;
    this.resize(0);
  }

  async reveal(index, block) {
    const chunk = this.box.children[Math.floor(index / CHUNK)];
    if (!chunk) return;
    const neighbours = [chunk.previousSibling, chunk, chunk.nextSibling].filter(Boolean);
    this.awaited = neighbours; // or the first to arrive is emptied, as it is still far from the screen
    await Promise.all(neighbours.map((each) => this.fill(each))).finally(() => (this.awaited = []));
    this.row(index)?.scrollIntoView({ block });
    this.tell();
  }

  resize(count) {
    this.count = count;
    while (this.box.children.length > Math.ceil(count / CHUNK)) {
      this.watcher.unobserve(this.box.lastChild);
      this.box.lastChild.remove();
    }
    for (let first = this.box.children.length * CHUNK; first < count; first += CHUNK) {
      const chunk = make("div", { first, role: "rowgroup" });
      chunk.style.height = `${GUESS * Math.min(CHUNK, count - first)}px`;
      this.box.append(chunk);
      this.watcher.observe(chunk);
    }
  }

  async fill(chunk) {
    while (chunk.isConnected && chunk.era !== this.era) {
      const era = this.era;
      const rows = await this.load(chunk.first, CHUNK);
      if (era === this.era && chunk.era !== era) this.put(chunk, rows);
    }
  }

  put(chunk, rows) {
    if (!chunk) return;
    chunk.replaceChildren(...rows);
    chunk.era = this.era;
    chunk.style.height = "";
    this.watcher.unobserve(chunk); // so that it is emptied if it has left meanwhile
    this.watcher.observe(chunk);
  }

  empty(chunk) {
    if (!chunk.firstChild || this.awaited.includes(chunk) || chunk.querySelector("textarea, .current")) return;
    chunk.style.height = `${chunk.getBoundingClientRect().height}px`;
    chunk.replaceChildren();
    chunk.era = undefined;
  }

  tell() {
    const { left, top, bottom } = this.box.getBoundingClientRect();
    const [first, last] = [top + 2, bottom - 2].map((y) => {
      const element = document.elementFromPoint(left + 4, y);
      return element?.closest(".row")?.index ?? element?.first;
    });
    this.seen(first ?? 0, last ?? this.count - 1);
  }
}
