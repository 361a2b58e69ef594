import { html } from "./dom.js";
import { VERDICTS, clock, day, number, short, signed, total } from "./format.js";

const MOST_LABELS = 6; // As many as fit on a phone.
const WIDEST_SCORE = 20;
const QUARTER_HOUR = 15 * 60 * 1000;

// The smallest 1, 2 or 5 times a power of ten that is at least `value`.
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  return [1, 2, 5, 10].map((factor) => factor * power).find((step) => step >= value);
}

const percentOf = (part, whole) => `${(100 * part) / whole}%`;

// Stacked bars, as boxes that style.css lays out. A column has a count for each verdict, a `title`, and a
// `label` if the axis may name it. A threshold is a line `at` so many columns from the left.
class BarChart {
  #columns = [];
  #current = null;
  #area = html("div", { "aria-hidden": true });
  #legend = html("p", { class: "legend" });

  constructor(container) {
    const plot = html("div", {
      class: "plot",
      tabindex: 0,
      role: "application",
      "aria-label": "Chart. The arrow keys read out each bar.",
      pointerleave: () => this.#select(null),
      focus: () => this.#legend.setAttribute("aria-live", "polite"),
      blur: () => {
        this.#legend.removeAttribute("aria-live");
        this.#select(null);
      },
      keydown: (event) => this.#step(event),
    }, this.#area);
    container.append(plot, this.#legend);
  }

  show(columns, thresholds = []) {
    this.#columns = columns;
    const tallest = Math.max(1, ...columns.map(total));
    const step = roundUp(tallest / 4);
    const top = step * Math.ceil(tallest / step);
    const labelled = columns.slice(0, -1).filter(({ label }) => label);
    const named = labelled.filter((_, index) => index % Math.ceil(labelled.length / MOST_LABELS) === 0);
    const rule = (_, line) => html("div", { class: "rule", style: { bottom: percentOf(line * step, top) } },
      html("span", {}, short(line * step)));
    const stack = (column, index) => html("div", { class: "column", pointerenter: () => this.#select(index) },
      VERDICTS.map((verdict) => column[verdict] > 0 &&
        html("div", { class: `bar ${verdict}`, style: { height: percentOf(column[verdict], top) } })),
      named.includes(column) && html("span", {}, column.label));
    const threshold = ({ at, text, verdict }) =>
      html("div", { class: `threshold ${verdict}`, style: { left: percentOf(at, columns.length) } }, html("span", {}, text));
    this.#area.replaceChildren(
      ...Array.from({ length: top / step + 1 }, rule), ...columns.map(stack), ...thresholds.map(threshold));
    this.#select(this.#current);
  }

  #step(event) {
    const last = this.#columns.length - 1;
    const next = { ArrowLeft: (this.#current ?? last + 1) - 1, ArrowRight: (this.#current ?? -1) + 1, Home: 0, End: last };
    if (!(event.key in next)) return;
    event.preventDefault();
    this.#select(Math.max(0, Math.min(last, next[event.key])));
  }

  // The legend shows the counts of the selected column, or else those of all columns.
  #select(index) {
    const column = this.#columns[index];
    this.#current = column ? index : null;
    this.#area.querySelectorAll(".column").forEach((node, at) => node.classList.toggle("selected", at === index));
    const count = (verdict) => (column ? [column] : this.#columns).reduce((sum, each) => sum + each[verdict], 0);
    this.#legend.replaceChildren(
      ...VERDICTS.map((verdict) => html("span", { class: `key ${verdict}` }, html("b", {}, number(count(verdict))), ` ${verdict}`)),
      html("span", { class: "title" }, column?.title));
  }
}

const emptyColumn = (more) => ({ ham: 0, unsure: 0, spam: 0, ...more });

function addTo(column, counts) {
  for (const verdict of VERDICTS) column[verdict] += counts[verdict];
}

// The start of each bar of the timeline, oldest first. Bars follow the local clock, so a day can have 23 or 25 hours,
// and the period covers part of both end bars. Every zone's hours begin on a quarter of an hour.
function barStarts(since, until, hoursPerBar) {
  const barOf = (date) => `${date.getDate()} ${Math.floor(date.getHours() / hoursPerBar)}`;
  const starts = [since];
  for (let time = +since + QUARTER_HOUR; time <= until; time += QUARTER_HOUR) {
    const date = new Date(time);
    if (barOf(date) !== barOf(starts.at(-1)) || (hoursPerBar === 1 && date.getMinutes() === 0)) starts.push(date);
  }
  return starts;
}

export class Timeline extends BarChart {
  update({ since, until, quarter_hours: quarterHours }, days) {
    const hoursPerBar = { 1: 1, 7: 6, 30: 24 }[days];
    const label = (start) =>
      (days === 1 ? start.getHours() % 3 === 0 && clock(start) : start.getHours() < hoursPerBar && day(start));
    const columns = barStarts(new Date(since), new Date(until), hoursPerBar).map((start, index) => emptyColumn({
      start,
      label: index > 0 && label(start),
      title: days === 30 && index > 0 ? day(start) : `${day(start)}, from ${clock(start)}`,
    }));
    for (const counts of quarterHours) {
      const time = new Date(counts.start);
      addTo(columns.findLast(({ start }) => start <= time), counts);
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
    const room = Math.ceil(Math.max(10, (spam - ham) / 2)); // For the thresholds' captions.
    const odds = (score) => Math.exp(Math.abs(score))
      .toLocaleString(undefined, { maximumFractionDigits: 1, notation: Math.abs(score) > 11 ? "scientific" : "standard" });
    const used = [...scores.map(({ score }) => score), Math.floor(ham) - room, Math.floor(spam) + room];
    const lowest = Math.min(...used);
    const columns = Array.from({ length: Math.max(...used) - lowest + 1 }, (_, index) => {
      const score = lowest + index;
      return emptyColumn({ title: `Score ${scoreRange(score)}`, label: score % 5 === 0 && (score ? signed(score, 0) : "0") });
    });
    for (const counts of scores) addTo(columns[counts.score - lowest], counts);
    this.show(columns, [
      { at: ham - lowest, verdict: "ham", text: `ham < ${ham ? signed(ham) : 0}\n(odds ${odds(ham)})` },
      { at: spam - lowest, verdict: "spam", text: `spam > ${signed(spam)}\n(odds ${odds(spam)})` },
    ]);
  }
}
