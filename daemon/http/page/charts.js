import { html, svg } from "./dom.js";
import { VERDICTS, clock, day, number, short, signed, total } from "./format.js";

const HEIGHT = 190;
const MARGIN = { top: 22, right: 8, bottom: 24, left: 38 };
const BASELINE = HEIGHT - MARGIN.bottom;
const THINNEST_BAR = 1.5; // A single message among thousands must still show.
const LABEL_CHARACTER_WIDTH = 7;
const LABEL_GAP = 10;
const WIDEST_SCORE = 20;

// The smallest 1, 2 or 5 times a power of ten that is at least `value`.
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  return [1, 2, 5, 10].map((factor) => factor * power).find((step) => step >= value);
}

// Stacked bars. A column has a count for each verdict, a `title`, and a `label` if the axis may name it.
// A mark is a line `at` so many columns from the left.
class BarChart {
  #columns = [];
  #marks = [];
  #current = null;
  #cursor = svg("rect", { class: "cursor", y: MARGIN.top, height: BASELINE - MARGIN.top });
  #plot = svg("svg", { height: HEIGHT, "aria-hidden": true });
  #legend = html("p", { class: "legend" });

  constructor(container) {
    const frame = html("div", {
      class: "plot",
      tabindex: 0,
      role: "application",
      "aria-label": "Chart. The arrow keys read out each bar.",
      pointermove: (event) => this.#point(this.#columnAt(event.clientX)),
      pointerleave: () => this.#point(null),
      focus: () => this.#legend.setAttribute("aria-live", "polite"),
      blur: () => {
        this.#legend.removeAttribute("aria-live");
        this.#point(null);
      },
      keydown: (event) => this.#step(event),
    }, this.#plot);
    container.append(frame, this.#legend);
    new ResizeObserver(() => this.#draw()).observe(frame);
  }

  show(columns, marks = []) {
    this.#columns = columns;
    this.#marks = marks;
    this.#draw();
  }

  get #pitch() {
    return (this.#plot.clientWidth - MARGIN.left - MARGIN.right) / this.#columns.length;
  }

  #x(position) {
    return MARGIN.left + position * this.#pitch;
  }

  #columnAt(clientX) {
    return Math.floor((clientX - this.#plot.getBoundingClientRect().left - MARGIN.left) / this.#pitch);
  }

  #step(event) {
    const last = this.#columns.length - 1;
    const next = { ArrowLeft: (this.#current ?? last + 1) - 1, ArrowRight: (this.#current ?? -1) + 1, Home: 0, End: last };
    if (!(event.key in next)) return;
    event.preventDefault();
    this.#point(Math.max(0, Math.min(last, next[event.key])));
  }

  #point(index) {
    const column = this.#columns[index];
    this.#current = column ? index : null;
    this.#cursor.setAttribute("x", column ? this.#x(index) : 0);
    this.#cursor.setAttribute("width", column ? this.#pitch : 0);
    const count = (verdict) => (column ? [column] : this.#columns).reduce((sum, each) => sum + each[verdict], 0);
    this.#legend.replaceChildren(
      ...VERDICTS.map((verdict) => html("span", { class: `key ${verdict}` }, html("b", {}, number(count(verdict))), ` ${verdict}`)),
      html("span", { class: "title" }, column?.title));
  }

  #draw() {
    if (!this.#columns.length || this.#pitch <= 0) return;
    const step = roundUp(Math.max(...this.#columns.map(total)) / 4);
    const steps = Math.max(1, Math.ceil(Math.max(...this.#columns.map(total)) / step));
    const scale = (BASELINE - MARGIN.top) / (step * steps);
    this.#plot.replaceChildren(
      this.#cursor,
      ...Array.from({ length: steps + 1 }, (_, line) => this.#gridLine(line * step, scale)),
      ...this.#columns.flatMap((column, index) => this.#bars(column, index, scale)),
      ...this.#labels(),
      ...this.#marks.map((mark) => this.#mark(mark)));
    this.#point(this.#current);
  }

  #gridLine(count, scale) {
    const y = Math.round(BASELINE - count * scale) + 0.5;
    return svg("g", { class: "grid" },
      svg("line", { x1: MARGIN.left, x2: this.#x(this.#columns.length), y1: y, y2: y }),
      svg("text", { x: MARGIN.left - 8, y: y + 4, "text-anchor": "end" }, short(count)));
  }

  #bars(column, index, scale) {
    const gap = this.#pitch * 0.22;
    let y = BASELINE;
    return VERDICTS.filter((verdict) => column[verdict] > 0).map((verdict) => {
      const height = Math.max(THINNEST_BAR, column[verdict] * scale);
      y -= height;
      return svg("rect", { class: `bar ${verdict}`, x: this.#x(index) + gap / 2, y, width: this.#pitch - gap, height, rx: 1 });
    });
  }

  #labels() {
    const width = LABEL_CHARACTER_WIDTH * Math.max(...this.#columns.map(({ label }) => label.length ?? 0));
    const end = this.#plot.clientWidth - width / 2;
    let free = 0;
    return this.#columns.flatMap(({ label }, index) => {
      const x = this.#x(index);
      if (!label || x < free || x > end) return [];
      free = x + width + LABEL_GAP;
      return svg("text", { x, y: HEIGHT - 6, "text-anchor": "middle" }, label);
    });
  }

  #mark({ at, text, verdict }) {
    const x = this.#x(at);
    const side = verdict === "ham" ? { x: x - 6, "text-anchor": "end" } : { x: x + 6 };
    return svg("g", { class: `threshold ${verdict}` },
      svg("line", { x1: x, x2: x, y1: 4, y2: BASELINE }),
      svg("text", { y: 13, ...side }, text));
  }
}

const emptyColumn = (more) => ({ ham: 0, unsure: 0, spam: 0, ...more });

function addTo(column, counts) {
  for (const verdict of VERDICTS) column[verdict] += counts[verdict];
}

// The start of each bar of the timeline, in local time, oldest first. The period covers part of both end bars.
function barStarts(days) {
  const hoursPerBar = { 1: 1, 7: 6, 30: 24 }[days];
  const now = new Date();
  const latest = now.getHours() - (now.getHours() % hoursPerBar);
  return Array.from({ length: (days * 24) / hoursPerBar + 1 }, (_, back) =>
    new Date(now.getFullYear(), now.getMonth(), now.getDate(), latest - back * hoursPerBar)).reverse();
}

export class Timeline extends BarChart {
  update({ hours }, days) {
    const label = (start) => (days === 1 ? start.getHours() % 3 === 0 && clock(start) : start.getHours() === 0 && day(start));
    const columns = barStarts(days).map((start) =>
      emptyColumn({ start, label: label(start), title: days === 30 ? day(start) : `${day(start)}, from ${clock(start)}` }));
    for (const counts of hours) {
      addTo(columns.findLast(({ start }) => start <= new Date(counts.hour)) ?? columns[0], counts);
    }
    this.show(columns);
  }
}

function scoreRange(score) {
  if (score === -WIDEST_SCORE) return `below ${signed(score + 1, 0)}`;
  return score === WIDEST_SCORE ? `${signed(score, 0)} and up` : `${signed(score, 0)} to ${signed(score + 1, 0)}`;
}

export class Histogram extends BarChart {
  update({ scores, threshold_scores: { ham, spam } }) {
    const room = 8; // For the thresholds' captions.
    const used = [...scores.map(({ score }) => score), Math.floor(ham) - room, Math.floor(spam) + room];
    const lowest = Math.min(...used);
    const columns = Array.from({ length: Math.max(...used) - lowest + 1 }, (_, index) => {
      const score = lowest + index;
      return emptyColumn({ title: `Score ${scoreRange(score)}`, label: score % 5 === 0 && (score ? signed(score, 0) : "0") });
    });
    for (const counts of scores) addTo(columns[counts.score - lowest], counts);
    this.show(columns, [
      { at: ham - lowest, verdict: "ham", text: `ham < ${ham ? signed(ham) : 0}` },
      { at: spam - lowest, verdict: "spam", text: `spam > ${signed(spam)}` },
    ]);
  }
}
