// What each column of the table is read as, beside its first cells.
import { element } from "shared/dom.js";
import { fieldsOf } from "../fields.js";
import { guarded } from "../messages.js";
import { heading, table } from "../parts.js";
import { correct, hasUnsavedWork } from "../project.js";

const QUANTITIES = new Map(fieldsOf("columns").map((field) => [field.name, field]));

function quantityMenu(title) {
  const groups = Map.groupBy(QUANTITIES.values(), ({ group }) => group);
  const option = ({ name, label, help }) => new Option(`${label}: ${help}`, name);
  const group = (label) => element("optgroup", { label }, groups.get(label).map(option));
  const others = [...groups.keys()].filter((label) => label !== "Usual");
  return element("select", { "aria-label": `Meaning of ${title}` }, new Option("a note, not used", "ignore"), ["Usual", ...others].map(group));
}

export class ColumnsView {
  box = element("div", { id: "columns", hidden: true });
  #menus = [];
  #built = "";

  /** The rows are built once for a table, so that a menu keeps the keyboard's focus. */
  show(columns) {
    this.box.hidden = !columns.length;
    const built = JSON.stringify(columns.map((column) => [column.heading, column.cells]));
    if (built !== this.#built) this.#build(columns);
    columns.forEach(({ quantity, unit }, j) => {
      const { meaning, scale } = this.#menus[j];
      const isBeingChosen = hasUnsavedWork() && [meaning, scale].includes(document.activeElement);
      if (isBeingChosen) return;
      const units = QUANTITIES.get(quantity)?.units ?? [];
      meaning.value = quantity;
      const names = units.length && unit ? [...new Set([...units, unit])] : units;
      scale.replaceChildren(...names.map((name) => new Option(name, name, false, name === unit)));
      scale.hidden = !units.length;
    });
    this.#built = built;
  }

  #build(columns) {
    this.#menus = columns.map(({ heading: title }) => {
      const meaning = quantityMenu(title);
      const scale = element("select", { "aria-label": `Unit of ${title}` });
      meaning.onchange = guarded(() => correct(["columns", title], meaning.value));
      scale.onchange = guarded(() => correct(["columns", title], `${meaning.value} (${scale.value})`));
      return { meaning, scale };
    });
    const rows = columns.map((column, j) => [column.heading, column.cells.join(", "), this.#menus[j].meaning, this.#menus[j].scale]);
    this.box.replaceChildren(heading("Columns"), table(["Column", "First cells", "Read as", "Unit"], rows));
  }
}
