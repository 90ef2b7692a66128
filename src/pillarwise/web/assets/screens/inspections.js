// The field sheet, the log of inspections, and what they do to the ratings.
import { button, element } from "shared/dom.js";
import { declared, field, grid } from "../fields.js";
import { fileButton } from "../files.js";
import { guarded } from "../messages.js";
import { controls, downloadButton, heading, note, part, table, whenShown } from "../parts.js";
import { correct, ofProject, on, open, save } from "../project.js";
import { latestOf, Refusal } from "../server.js";
import { filesTable } from "./input.js";

const today = () => new Date().toLocaleDateString("sv"); // which writes 2024-06-30

/** The id that is typed, or else the only one that differs from it in case alone. */
function pillarCalled(typed) {
  const ids = open.assessment?.rows.id;
  if (!ids || ids.includes(typed)) return typed;
  const alike = ids.filter((id) => id.toLowerCase() === typed.toLowerCase());
  if (alike.length === 1) return alike[0];
  const hint = alike.length ? ` Is it ${alike.join(" or ")}?` : "";
  throw new Refusal(`No pillar is called '${typed}'.${hint}`, 422);
}

/** On a page that is left open overnight, a date that was left as today's stays today's. */
function keepToday(input) {
  if (input.max === today()) return;
  if (input.value === input.max) input.value = today();
  input.max = today();
}

function entryForm() {
  const fields = {
    pillar: field({ name: "pillar", label: "Pillar" }, { required: true }),
    inspected: field({ name: "inspected", label: "Date" }, { type: "date", required: true, value: today(), max: today() }),
    observed: field({ name: "observed", label: "Observed", choices: ["stable", "unstable", "failed"] }),
    width: field({ name: "width", label: "Least width", unit: "m", help: "If it was measured" }),
    notes: field({ name: "notes", label: "Notes" }),
  };
  const form = element("form", { id: "entry" }, grid(Object.values(fields)), element("button", {}, "Save the inspection"));
  const findings = [fields.pillar, fields.observed, fields.width, fields.notes].map(({ input }) => input);
  const clear = () => findings.forEach((input) => (input.value = ""));
  form.onsubmit = guarded(async (event) => {
    event.preventDefault();
    const entry = Object.fromEntries(new FormData(form));
    await save("inspect", { ...entry, pillar: pillarCalled(entry.pillar.trim()) });
    const isUntouched = findings.every((input) => input.value === entry[input.name]);
    if (!isUntouched) return; // the next inspection is being typed already
    clear();
    fields.pillar.input.focus();
  });
  form.addEventListener("focusin", () => keepToday(fields.inspected.input));
  on("opened", clear);
  return form;
}

function logView() {
  const list = element("div", { id: "log" });
  const filter = element("input", { type: "search", placeholder: "Pillar", "aria-label": "Filter the log", oninput: guarded(showLog) });
  const askLog = latestOf("log");
  async function showLog() {
    const answer = await askLog(ofProject({ pillar: filter.value }));
    if (!answer) return;
    const { count, entries } = answer;
    const rows = entries.map(({ number, id, inspected, observed, width, notes, from }) => {
      const withdraw = () => confirm(`Take back this inspection of ${id}? It will no longer count.`) && save("withdraw", { kind: "inspection", number });
      return [id, inspected, observed, width?.toFixed(2), notes, from, button("Take back", guarded(withdraw))];
    });
    const headings = ["Pillar", "Date", "Observed", "Width, m", "Notes", "From", ""];
    list.replaceChildren(rows.length ? table(headings, rows) : "", note(`The latest ${rows.length} of ${count}, besides what the table of pillars says.`));
  }
  on("opened", () => list.replaceChildren()); // its buttons take back inspections by their numbers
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
