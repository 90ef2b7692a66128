// The app: its screens, the address that names the project and the screen, and the page's own controls.
import { byId, element } from "shared/dom.js";
import { declared, isTyping } from "./fields.js";
import { addFiles, download, onFiles, startWith } from "./files.js";
import { guarded, tell } from "./messages.js";
import { catchUp } from "./parts.js";
import { hasUnsavedWork, on, open, refreshIfChanged, show } from "./project.js";
import { assessmentScreen } from "./screens/assessment.js";
import { historyScreen } from "./screens/history.js";
import { inputScreen } from "./screens/input.js";
import { inspectionsScreen } from "./screens/inspections.js";
import { projectsScreen } from "./screens/projects.js";
import { scenariosScreen } from "./screens/scenarios.js";
import { siteScreen } from "./screens/site.js";
import { designScreen, recoveryScreen, remediationScreen } from "./screens/studies.js";
import { surfaceScreen } from "./screens/surface.js";
import { ask } from "./server.js";

const SCREENS = {
  Assessment: assessmentScreen,
  Input: inputScreen,
  Site: siteScreen,
  Inspections: inspectionsScreen,
  Scenarios: scenariosScreen,
  Surface: surfaceScreen,
  Remediation: remediationScreen,
  Recovery: recoveryScreen,
  Design: designScreen,
  History: historyScreen,
  Projects: projectsScreen,
};

const addressOf = (screen) => `#${encodeURIComponent(open.project?.name ?? "")}/${screen}`;

function addressed() {
  const [project = "", screen = ""] = location.hash.slice(1).split("/");
  return { project: decodeURIComponent(project), screen };
}

function turnTo(name) {
  for (const screen of byId("screens").children) screen.hidden = screen.id !== name;
  for (const link of document.querySelectorAll("nav a")) {
    link.href = addressOf(link.textContent.toLowerCase());
    link.ariaCurrent = link.textContent.toLowerCase() === name ? "page" : null;
  }
  history.replaceState(null, "", addressOf(name));
  catchUp();
}

function turnToAddressed() {
  const { project, screen } = addressed();
  const isKnown = project === open.project?.name && [...byId("screens").children].some(({ id }) => id === screen);
  const home = open.project ? "assessment" : "projects";
  turnTo(isKnown ? screen : home);
}

async function followAddress() {
  const { project, screen } = addressed();
  const name = project || (!screen && !open.project && (await ask("projects")).first);
  let state = null;
  try {
    if (name && name !== open.project?.name) state = await ask("state", { project: name });
  } finally {
    if (!state) turnToAddressed();
  }
  if (state) await show(state);
}

for (const [title, build] of Object.entries(SCREENS)) {
  byId("screens").append(element("section", { id: title.toLowerCase(), hidden: true }, build()));
  document.querySelector("nav").append(element("a", { className: title === "Projects" ? "" : "of-project" }, title));
}
byId("version").textContent = declared.version;

on("opened", () => {
  document.body.classList.add("has-project");
  document.title = `${open.project.name} - pillarwise`;
  turnToAddressed();
});
on("failed", () => {
  if (!open.assessment && !byId("assessment").hidden && open.failure.status === 422) turnTo("input");
});
onFiles(byId("new"), startWith);
onFiles(byId("add"), addFiles);
for (const control of document.querySelectorAll("[data-download]")) control.onclick = guarded(() => download(control.dataset.download));

addEventListener("hashchange", guarded(() => {
  tell("notice", "");
  return followAddress();
}));
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  event.preventDefault();
  guarded(addFiles)([...event.dataTransfer.files]);
});
addEventListener("beforeunload", (event) => {
  if (hasUnsavedWork() || isTyping()) event.preventDefault();
});
addEventListener("focus", guarded(refreshIfChanged));
await guarded(followAddress)();
