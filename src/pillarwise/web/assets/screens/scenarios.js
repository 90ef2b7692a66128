// What may happen to the pillars over the years, and what the ratings would then be.
import { button, element } from "shared/dom.js";
import { asTyped, field, fieldsOf, grid } from "../fields.js";
import { guarded } from "../messages.js";
import { controls, downloadButton, note, part } from "../parts.js";
import { addScenarios, correct, on, open } from "../project.js";

const plainKey = (key) => key.trim().toLowerCase().replace(/[- ]/g, "_");
const savedScenarios = () => [open.draft.scenario ?? open.project.site_file.scenario ?? []].flat();

/** As the server takes it; or null while it lacks its years, or anything that happens. */
function scenarioOf(form) {
  const typed = [...new FormData(form)].filter(([, text]) => text.trim());
  const { years, ...keys } = Object.fromEntries(typed);
  const happens = typed.some(([name, text]) => !/^(name|years)$|_year$/.test(name) && text !== "no");
  return years && happens ? { ...keys, years: years.split(/[,;\s]+/).filter(Boolean) } : null;
}

export function scenariosScreen() {
  const forms = element("div");
  let shown = "";

  function saveAll() {
    for (const form of forms.children) form.querySelector("[role=status]").hidden = Boolean(scenarioOf(form));
    const scenarios = [...forms.children].map(scenarioOf).filter(Boolean);
    if (JSON.stringify(scenarios) === shown) return undefined;
    shown = JSON.stringify(scenarios);
    return correct(["scenario"], scenarios);
  }

  function addForm(scenario = {}) {
    const values = Object.fromEntries(Object.entries(scenario).map(([key, value]) => [plainKey(key), asTyped(value)]));
    const fields = fieldsOf("scenario").map((declaration) => {
      const made = field(declaration.name === "years" ? { ...declaration, help: "The years from today to report, as 10, 25, 50" } : declaration);
      made.input.value = values[declaration.name] ?? "";
      return made;
    });
    const lacking = element("span", { className: "note", role: "status", hidden: Boolean(scenario.years) }, "It counts, and is saved, once it has years and a rate or an event.");
    const remove = guarded(() => {
      form.remove();
      return saveAll();
    });
    const form = element("form", { onchange: guarded(saveAll), onsubmit: () => false }, element("fieldset", {}, grid(fields), controls(button("Remove this scenario", remove), lacking)));
    forms.append(form);
  }

  on("opened", () => (shown = ""));
  on("saved", () => {
    if (JSON.stringify(savedScenarios()) === shown) return;
    shown = JSON.stringify(savedScenarios());
    forms.replaceChildren();
    savedScenarios().forEach(addForm);
  });
  const ageing = downloadButton("Download every pillar and year", "ageing.csv");
  const resume = button("Work out the years", guarded(addScenarios));
  on("parts", () => {
    ageing.hidden = !open.assessment?.parts.scenarios.trim();
    resume.hidden = !open.assessment?.awaits_scenarios;
  });
  return [
    note("No rate of decay is published for hard rock, so none has a default. Each year is a whole assessment, and predicts no date."),
    forms,
    controls(button("Add a scenario", () => addForm()), resume, ageing),
    part("scenarios"),
  ];
}
