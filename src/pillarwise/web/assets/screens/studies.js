// Remediation, recovery and design: each is a form, and a plan of work that comes of it.
import { element } from "shared/dom.js";
import { field, fieldsOf, grouped, settings } from "../fields.js";
import { link } from "../files.js";
import { guarded, tell } from "../messages.js";
import { controls, note, showHtml } from "../parts.js";
import { allSaved, keep, ofProject, on, open, refreshIfChanged } from "../project.js";
import { runJob } from "../server.js";

function studyScreen(kind, purpose, action, ...more) {
  const form = element("form", {}, grouped(fieldsOf(`study of ${kind}`), (declaration) => field(declaration)), ...more, controls(element("button", {}, action)));
  const files = controls();
  const result = element("div", { className: "result" });
  const outdated = element("p", { className: "warning refused", hidden: true }, "The project or this form has changed since the plan below was made. Make it again.");
  const own = fieldsOf(`study of ${kind}`).map(({ name }) => form.elements.namedItem(name));
  const values = () => Object.fromEntries(own.map((input) => [input.name, input.value]));
  let basis = null;

  function markIfOutdated() {
    outdated.hidden = !basis || basis === JSON.stringify([open.project.revision, values()]);
    files.hidden = !outdated.hidden;
  }

  form.onchange = guarded(({ target }) => {
    markIfOutdated();
    return own.includes(target) && keep({ [kind]: values() });
  });
  form.onsubmit = guarded(async (event) => {
    event.preventDefault();
    await allSaved();
    tell("error", "");
    const asked = values();
    const made = await runJob(kind, "study", ofProject({ kind, values: asked }));
    if (!made) return;
    basis = JSON.stringify([made.revision, asked]);
    files.replaceChildren("Download:", ...made.files.map((name) => link(made.folder, name)));
    showHtml(result, made.html);
    markIfOutdated();
    await refreshIfChanged();
  });
  on("opened", () => {
    for (const input of own) input.value = open.project.workspace[kind]?.[input.name] ?? "";
    basis = null;
    files.replaceChildren();
    showHtml(result, "");
  });
  on("saved", markIfOutdated);
  return [note(purpose), form, outdated, files, result];
}

const AS_SAVED = "It is for the mine as it stands, with any pillars that you removed as a what-if in place.";

export const remediationScreen = () => studyScreen(
  "remediation",
  `What to fill or confine, and in what order. Give a target, a budget or both. ${AS_SAVED}`,
  "Plan the work",
  element("details", {}, element("summary", {}, "Measures and costs"), settings("remediation", fieldsOf("remediation"))),
);

export const recoveryScreen = () => studyScreen("recovery", `Which pillars can be taken, and in what order. ${AS_SAVED}`, "Plan the recovery");

export const designScreen = () => studyScreen(
  "design",
  "New pillars under this site's rules, defaults and scenarios. Give a target, and leave blank the width or the room width, to solve for it.",
  "Design",
);
