// The project's files, and how they are read: columns, layers and defaults.
import { button, element } from "shared/dom.js";
import { fieldsOf, grouped, setting, settings } from "../fields.js";
import { guarded } from "../messages.js";
import { heading, note, part, table, whenShown } from "../parts.js";
import { ofProject, on, open, save } from "../project.js";
import { runJob, stop } from "../server.js";
import { ColumnsView } from "./columns.js";
import { LayersView } from "./layers.js";

export const OF_TABLES = ["sheet", "decimal", "encoding"];
export const OF_PLANS = ["unit", "crs", "lowest_elevation", "highest_elevation"];

/** The files of some roles, newest first, each of which can be taken back. */
export function filesTable(roles) {
  const box = element("div");
  on("saved", () => {
    const sources = open.project.sources.filter(({ role }) => roles.includes(role)).reverse();
    const rows = sources.map((source) => {
      const { number, role, name, added } = source;
      const inUse = role === "inspections" || source === sources.find((other) => other.role === role);
      const withdraw = () => confirm(`Take back ${name}? Its inspections will no longer count, and any file that it replaced will be used again.`)
        && save("withdraw", { kind: "file", number });
      return [name, role, added.slice(0, 10), inUse ? "in use" : "replaced", button("Take back", guarded(withdraw))];
    });
    box.replaceChildren(rows.length ? table(["File", "As", "Added", "", ""], rows) : "");
  });
  return box;
}

export function inputScreen() {
  const columns = new ColumnsView();
  const layers = new LayersView();
  const previews = element("div", {}, columns.box, layers.box);
  let latest = null; // a preview, and the `basis` that it is of

  /** A preview that still holds is shown again, so that a menu drops a choice that was not saved. */
  async function showPreviews() {
    const { name, sources, corrections } = open.project;
    const basis = JSON.stringify([name, sources, { ...corrections, defaults: null }]);
    stop("preview");
    if (basis !== latest?.basis) {
      const preview = await runJob("preview", "preview", ofProject());
      if (!preview) return;
      latest = { basis, ...preview };
    }
    columns.show(latest.columns);
    layers.show(latest.layers);
  }

  on("opened", () => {
    columns.show([]);
    layers.show([]);
  });
  on("saved", () => whenShown(previews, showPreviews));
  return [
    heading("Defaults"),
    note("For pillars that do not state their own. A unit may follow the number, as in 20 ft."),
    ...grouped(fieldsOf("defaults"), (declaration) => setting("defaults", declaration)),
    previews,
    heading("Where a file leaves it open"),
    settings(null, fieldsOf("site", OF_TABLES)),
    settings("plan", fieldsOf("plan", OF_PLANS)),
    heading("Files"),
    filesTable(["plan", "table", "site", "model"]),
    heading("As understood"),
    part("understood"),
  ];
}
