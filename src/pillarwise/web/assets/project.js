// The open project and its assessment. Every change is saved at once, in order, and then assessed.
// Screens listen to `events` for "opened", "saved", "assessed", and "parts" when those have changed.
import { button, byId } from "shared/dom.js";
import { guarded, tell } from "./messages.js";
import { ask, Refusal, runJob, stop, stopAll } from "./server.js";

export const events = new EventTarget();
/** `draft` is the corrections as typed. It differs from those that are saved while one is refused. */
export const open = { project: null, assessment: null, draft: {}, refusal: null, failure: null };

let saves = Promise.resolve();
let unsaved = 0;
let assessing = null;
let wanted = []; // the pillars to take away, which may be more than the assessment on show lacks

const announce = (name) => events.dispatchEvent(new Event(name));
export const on = (name, listener) => events.addEventListener(name, guarded(listener));
export const ofProject = (question = {}) => ({ project: open.project.name, ...question });
export const hasUnsavedWork = () => unsaved > 0 || open.refusal !== null;
const isStale = () => open.assessment?.revision !== open.project.revision;

export async function show(project) {
  stopAll();
  Object.assign(open, { project, assessment: null, draft: structuredClone(project.corrections), refusal: null, failure: null });
  wanted = project.workspace.without ?? [];
  tell("error", "");
  tell("notice", project.notice);
  announce("opened");
  announce("saved");
  announce("assessed");
  announce("parts");
  showSaving();
  await assess();
}

/** Take up what another page or program has saved. */
export async function refresh() {
  await saves;
  const project = await ask("state", ofProject());
  if (project.name !== open.project.name || unsaved) return;
  if (project.revision !== open.project.revision) {
    Object.assign(open, { project, draft: structuredClone(project.corrections), refusal: null });
    announce("saved");
  }
  await assess();
}

/** Save a change after those before it. Returns the server's answer; the assessment follows by itself. */
export function save(route, question) {
  const { name } = open.project;
  unsaved += 1;
  showSaving();
  const saved = saves.then(async () => {
    const answer = await ask(route, { project: name, revision: open.project.revision, ...question });
    if (answer.name === open.project.name) {
      open.project = answer;
      const isRefused = route !== "correct" && open.refusal;
      tell("error", isRefused ? open.refusal.message : "", isRefused && open.refusal.remedy);
      tell("notice", answer.notice);
      announce("saved");
    }
    return answer;
  });
  saves = saved.then(
    (answer) => void (answer.name && guarded(assess)()),
    (error) => void (error.status === 409 && setTimeout(guarded(refresh))),
  ).finally(() => {
    unsaved -= 1;
    showSaving();
  });
  return saved;
}

/** Set one correction by its path, such as ["defaults", "ucs"]. Nothing takes it away. */
export function correct([section, key], value) {
  const holder = key === undefined ? open.draft : (open.draft[section] ??= {});
  if (value === undefined || value === "") delete holder[key ?? section];
  else holder[key ?? section] = value;
  if (key !== undefined && !Object.keys(holder).length) delete open.draft[section];
  return saveDraft();
}

let calibrating = null; // as ticked, until that is saved

export function calibrate(ticked) {
  calibrating = ticked;
  return saveDraft();
}

async function saveDraft() {
  const asked = { corrections: structuredClone(open.draft), calibrate: calibrating ?? open.project.calibrate };
  try {
    await save("correct", asked);
    open.refusal = null;
  } catch (error) {
    if (error.status !== 409) {
      open.refusal = error;
      error.message = `Not saved. ${error.message.replace(/^\[(\w+)\]:? /, (_, section) => `In ${section.replace("_", " ")}: `)}`;
      error.remedy = error.status === 422 ? button("Discard it", guarded(() => goBackTo(open.project))) : button("Try again", guarded(saveDraft));
    }
    throw error;
  } finally {
    if (asked.calibrate === calibrating) calibrating = null;
    showSaving();
  }
}

function goBackTo({ corrections, calibrate: ticked }) {
  open.draft = structuredClone(corrections);
  return calibrate(ticked);
}

/** What no rating depends on, such as the values in a form. */
export function keep(parts) {
  Object.assign(open.project.workspace, parts);
  return save("keep_workspace", { parts });
}

export function takeAway(id) {
  wanted = [...new Set([...wanted, id])];
  return assess();
}

export function putBack(ids) {
  wanted = wanted.filter((id) => !ids.includes(id));
  return assess();
}

/** If it is cancelled or fails, the last result stays; and is marked, if the project has changed since. */
export function assess() {
  stop("scenarios");
  const mine = runAssessment(() => assessing === mine).finally(() => {
    if (assessing === mine) assessing = null;
    showStaleness();
    if (!assessing && !isStale()) guarded(addScenarios)();
  });
  assessing = mine;
  showStaleness();
  return mine;
}

async function runAssessment(isLatest) {
  const before = open.assessment;
  let result = null;
  try {
    result = await runJob("assess", "assess", ofProject({ without: wanted, after: before?.name ?? "" }));
  } catch (error) {
    open.failure = error;
    announce("failed");
    throw error;
  } finally {
    if (isLatest()) wanted = (result ?? before)?.without ?? wanted;
  }
  if (result && result.name !== before?.name) await showAssessment(result);
}

async function showAssessment(result) {
  Object.assign(open, { assessment: result, failure: null });
  if (result.changed) tell("notice", `${open.project.notice} ${result.changed}`.trim());
  announce("assessed");
  announce("parts");
  if (String(result.without) !== String(open.project.workspace.without ?? [])) await keep({ without: result.without });
}

/** Today's ratings are shown first, since each year of a scenario takes as long again. */
export async function addScenarios() {
  const { assessment } = open;
  if (!assessment?.awaits_scenarios) return;
  const answer = await runJob("scenarios", "scenarios", ofProject({ assessment: assessment.name }));
  if (!answer) return;
  Object.assign(assessment, { parts: answer.parts, awaits_scenarios: false });
  announce("parts");
}

/** Wait until all that was typed is saved and assessed. False if that was cancelled. */
export async function upToDate() {
  await allSaved();
  if (isStale() && !assessing) assess().catch(() => {});
  while (assessing) await assessing;
  return !isStale();
}

export async function allSaved() {
  document.activeElement?.closest("input")?.blur(); // which saves what is typed in it
  while (unsaved) await saves;
  await new Promise((resume) => setTimeout(resume)); // for a refusal to be noted
  if (open.refusal) throw Object.assign(new Refusal(open.refusal.message, 422), { remedy: open.refusal.remedy });
}

function showStaleness() {
  const { assessment, project } = open;
  const without = assessment?.without ?? [];
  const back = (text, ids) => button(text, guarded(() => putBack(ids)));
  const each = without.map((id) => back(`Put back ${id}`, [id]));
  tell("what-if", without.length ? "This is a what-if, and not the mine as it stands." : "", ...each, without.length > 1 && back("Put all back", without));
  document.body.classList.toggle("is-stale", isStale());
  document.body.classList.toggle("is-assessing", Boolean(assessing));
  if (assessing || !isStale()) return tell("stale", "");
  const settings = (of) => JSON.stringify([of.corrections, of.calibrate]);
  const undo = assessment && settings(assessment) !== settings(project) && button("Undo the change", guarded(() => goBackTo(assessment)));
  const text = assessment ? "The ratings shown are from before your last change." : "The project has no ratings yet.";
  return tell("stale", text, button("Assess now", guarded(assess)), undo);
}

function showSaving() {
  const { name, path } = open.project;
  const state = unsaved ? "saving…" : open.refusal ? "a change is not saved" : "saved";
  Object.assign(byId("saved"), { textContent: `${name}: ${state}`, title: path });
}
