// The way in: a place to drop files, the examples, and the projects that there are.
import { button, element } from "shared/dom.js";
import { create } from "../files.js";
import { guarded } from "../messages.js";
import { controls, downloadButton, heading, note, table, whenShown } from "../parts.js";
import { on } from "../project.js";
import { ask } from "../server.js";

export function projectsScreen() {
  const list = element("div");
  async function showList() {
    const { folder, projects } = await ask("projects");
    const rows = projects.map(({ name, changed }) => [element("a", { href: `#${encodeURIComponent(name)}/assessment` }, name), changed]);
    const place = element("p", { className: "note path" }, `Each is one file in ${folder}, saved as you work. Back that folder up.`);
    list.replaceChildren(place, rows.length ? table(["Project", "Last changed"], rows) : "");
  }
  whenShown(list, showList);
  on("saved", () => whenShown(list, showList));
  const example = (name) => button(`Example ${name}`, guarded(() => create({ example: name })));
  return [
    element(
      "div",
      { className: "drop" },
      element("p", { className: "lead" }, "Drop a table of pillars, a mine plan or a project anywhere on this page."),
      element("p", {}, "A table (CSV, XLSX, XLS or ODS) needs width, height, UCS, and either stress or depth and room width. "
        + "Drop a DXF or Surpac plan together with its table; a GIS file can hold both."),
      controls(example("plan"), example("table")),
      note("Nothing leaves this computer. The examples are made-up."),
    ),
    heading("Projects"),
    list,
    element("div", { className: "of-project" }, downloadButton("Download a copy of the open project", "project")),
  ];
}
