// The register: sorted, filtered and drawn a page at a time, so that its size does not matter.
import { button, element } from "shared/dom.js";
import { matching } from "shared/filter.js";

const chance = (p) => (p < 0.0001 ? "under 0.0001" : p.toFixed(p < 0.001 ? 4 : 3));
const fixed = (digits) => (value) => value.toFixed(digits);
const natural = new Intl.Collator(undefined, { numeric: true }).compare;
// The name, the heading, and for numbers their format.
const COLUMNS = [
  ["rank", "Rank", String], ["id", "Pillar"], ["risk", "Risk"], ["p_failure", "P(failure)", chance], ["fos", "FoS", fixed(2)],
  ["state", "By FoS"], ["observed", "Observed"], ["inspected", "Seen on"], ["domain", "Domain"], ["width_to_height", "w/h", fixed(2)],
  ["stress", "Load, MPa", fixed(1)], ["action", "Action"], ["reason", "Reason"],
];

export class RegisterView {
  #rows = null;
  #order = [];
  #start = 0;
  #chosen = null;

  /** `onPick` is told the id of a row that is clicked. */
  constructor(box, { pageSize, onPick }) {
    this.pageSize = pageSize;
    this.onPick = onPick;
    this.filter = element("input", { type: "search", name: "filter", placeholder: "Pillar, risk, condition, domain, flag…", "aria-label": "Filter" });
    this.filter.oninput = () => this.#turnTo(0);
    this.previous = button("Previous", () => this.#turnTo(this.#start - pageSize));
    this.next = button("Next", () => this.#turnTo(this.#start + pageSize));
    this.shown = element("span", { className: "note", role: "status" });
    this.table = element("table", { className: "register" }, element("thead"), element("tbody"));
    box.replaceChildren(
      element("div", { className: "controls" }, this.filter, this.previous, this.next, this.shown),
      element("div", { className: "scroll" }, this.table),
    );
  }

  /** `rows` is by column, with those that were not assessed first and then the worst. */
  show(rows) {
    this.#rows = rows;
    this.#order = rows.id.map((_, i) => i);
    this.columns = COLUMNS.filter(([name]) => rows[name]?.some((value) => value !== null && value !== ""));
    const headings = this.columns.map(([name, title, format]) => {
      const heading = element("th", { className: `${name} ${format ? "number" : ""}`, scope: "col" });
      heading.append(button(title, () => this.#sort(heading, name, Boolean(format))));
      return heading;
    });
    this.table.tHead.replaceChildren(element("tr", {}, headings));
    this.#turnTo(0);
  }

  search(text) {
    this.filter.value = text;
    this.#turnTo(0);
  }

  /** Mark a pillar's row, and turn to its page if the filter lets it through. */
  choose(id) {
    this.#chosen = id;
    const place = this.#found().findIndex((i) => this.#rows.id[i] === id);
    const start = place < 0 ? this.#start : place - (place % this.pageSize);
    if (start === this.#start) this.#mark();
    else this.#turnTo(start);
  }

  #found() {
    return matching(this.#rows, this.#order, this.filter.value);
  }

  #turnTo(start) {
    const found = this.#found();
    const end = Math.min(start + this.pageSize, found.length);
    this.#start = start;
    this.table.tBodies[0].replaceChildren(...found.slice(start, end).map((i) => this.#row(i)));
    this.shown.textContent = found.length ? `${start + 1} to ${end} of ${found.length}` : "No pillar matches";
    this.previous.disabled = start === 0;
    this.next.disabled = end === found.length;
    this.#mark();
  }

  #row(i) {
    const rows = this.#rows;
    const cells = this.columns.map(([name, , format]) => {
      const value = rows[name][i];
      const text = value === null ? "" : (format ?? String)(value);
      return element("td", { className: `${name} ${format ? "number" : ""}` }, text);
    });
    const row = element("tr", { className: rows.risk[i].replace(" ", "-"), tabIndex: 0, "data-id": rows.id[i] }, cells);
    row.onclick = () => this.onPick(rows.id[i]);
    row.onkeydown = ({ key }) => {
      if (key === "Enter") row.click();
    };
    return row;
  }

  #mark() {
    for (const row of this.table.tBodies[0].rows) row.classList.toggle("chosen", row.dataset.id === this.#chosen);
  }

  #sort(heading, name, numeric) {
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    for (const other of heading.parentNode.children) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    const values = this.#rows[name];
    let compare = (a, b) => natural(values[a], values[b]);
    if (numeric) compare = (a, b) => (values[a] ?? -1) - (values[b] ?? -1);
    if (name === "risk") compare = (a, b) => a - b; // the rows come in order of risk
    this.#order.sort((a, b) => sign * compare(a, b) || a - b);
    this.#turnTo(0);
  }
}
