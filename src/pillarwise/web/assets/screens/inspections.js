// The field sheet, the log of inspections, and what they do to the ratings.
import { button, element } from "shared/dom.js";
import { declared, field, grid } from "../fields.js";
import { fileButton } from "../files.js";
import { guarded } from "../messages.js";
import { controls, downloadButton, heading, note, part, table, whenShown } from "../parts.js";
import { correct, ofProject, on, open, save } from "../project.js";
import { ask, Refusal } from "../server.js";
import { filesTable } from "./input.js";

const today = () => new Date().toLocaleDateString("sv"); // which writes 2024-06-30

function entryForm() {
  const fields = {
    pillar: field({ name: "pillar", label: "Pillar" }, { required: true }),
    inspected: field({ name: "inspected", label: "Date" }, { type: "date", required: true, value: today(), max: today() }),
    observed: field({ name: "observed", label: "Observed", choices: ["stable", "unstable", "failed"] }),
    width: field({ name: "width", label: "Least width", unit: "m", help: "If it was measured" }),
    notes: field({ name: "notes", label: "Notes" }),
  };
  const form = element("form", { id: "entry" }, grid(Object.values(fields)), element("button", {}, "Save the inspection"));
  form.onsubmit = guarded(async (event) => {
    event.preventDefault();
    const entry = Object.fromEntries(new FormData(form));
    const known = open.assessment?.rows.id.find((id) => id.toLowerCase() === entry.pillar.trim().toLowerCase());
    if (open.assessment && known === undefined) throw new Refusal(`No pillar is called '${entry.pillar}'.`, 422);
    await save("inspect", { ...entry, pillar: known ?? entry.pillar });
    for (const name of ["pillar", "observed", "width", "notes"]) fields[name].input.value = "";
    fields.pillar.input.focus();
  });
  return form;
}

function logView() {
  const list = element("div", { id: "log" });
  const filter = element("input", { type: "search", placeholder: "Pillar", "aria-label": "Filter the log", oninput: guarded(showLog) });
  async function showLog() {
    const pillar = filter.value;
    const { count, entries } = await ask("log", ofProject({ pillar }));
    if (pillar !== filter.value) return;
    const rows = entries.map(({ number, id, inspected, observed, width, notes, from }) => {
      const withdraw = () => confirm(`Take back this inspection of ${id}? It will no longer count.`) && save("withdraw", { kind: "inspection", number });
      return [id, inspected, observed, width?.toFixed(2), notes, from, button("Take back", guarded(withdraw))];
    });
    const headings = ["Pillar", "Date", "Observed", "Width, m", "Notes", "From", ""];
    list.replaceChildren(rows.length ? table(headings, rows) : "", note(`The latest ${rows.length} of ${count}, besides what the table of pillars says.`));
  }
  on("saved", () => whenShown(list, showLog));
  return [controls(filter), list];
}

function wordsView() {
  const list = controls();
  const word = element("input", { required: true, placeholder: "Word or number", "aria-label": "Word", size: 14 });
  const meaning = element("select", { "aria-label": "Its meaning", required: true }, ["", ...declared.forms.conditions].map((name) => new Option(name, name)));
  const form = element("form", { className: "controls" }, word, "means", meaning, element("button", {}, "Add"));
  form.onsubmit = guarded(async (event) => {
    event.preventDefault();
    await correct(["conditions", word.value.trim()], meaning.value);
    word.value = "";
  });
  on("saved", () => {
    const forget = ([text, state]) => button(`${text} = ${state} ×`, guarded(() => correct(["conditions", text], undefined)), { title: "Forget this" });
    const fromFile = Object.entries(open.project.site_file.conditions ?? {}).map(([text, state]) => `${text} = ${state} (site file). `);
    list.replaceChildren(...fromFile, ...Object.entries(open.project.corrections.conditions ?? {}).map(forget));
  });
  return [form, list];
}

export function inspectionsScreen() {
  return [
    heading("Field sheet"),
    note("A numbered plan and a list by due date, which mark where not to go. Fill in the spreadsheet, and bring it back here."),
    controls(
      downloadButton("Sheet to print", "fieldsheet.html"),
      downloadButton("Sheet to fill in", "fieldsheet.xlsx"),
      fileButton("Add inspections", "inspections"),
    ),
    heading("Record one inspection"),
    entryForm(),
    part("inspections"),
    heading("Log"),
    ...logView(),
    filesTable(["inspections"]),
    heading("The site's words for a condition"),
    ...wordsView(),
  ];
}
