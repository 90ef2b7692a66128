// The open project and its assessment. Every change is saved at once, in order, and then assessed.
// Screens listen with `on` for "opened", "saved", "assessed", "failed", and "parts" when those have changed.
import { button, byId } from "shared/dom.js";
import { guarded, tell } from "./messages.js";
import { ask, Refusal, runJob, stop, stopAll } from "./server.js";

const events = new EventTarget();
/** `draft` is the corrections as typed. It differs from those that are saved while one is refused. */
export const open = { project: null, assessment: null, draft: {}, refusal: null, failure: null };

let saves = Promise.resolve();
let unsaved = 0;
let assessing = null;
let calibrating = null; // as ticked, until that is saved
let wanted = []; // the pillars to take away, which may be more than the assessment on show lacks

const announce = (name) => events.dispatchEvent(new Event(name));
export const on = (name, listener) => events.addEventListener(name, guarded(listener));
export const ofProject = (question = {}) => ({ project: open.project.name, ...question });
export const hasUnsavedWork = () => unsaved > 0 || open.refusal !== null;
export const isCalibrated = () => calibrating ?? open.project.calibrate;
const isStale = () => open.assessment?.revision !== open.project.revision || open.assessment.day < open.project.day;

/** Take a project as the server has it, and drop any change that could not be saved. */
function adopt(project) {
  Object.assign(open, { project, draft: structuredClone(project.corrections), refusal: null });
  calibrating = null;
}

/** Open a project. What was typed in the one before is first saved there. */
export async function show(project) {
  await savesEnded();
  stopAll();
  adopt(project);
  Object.assign(open, { assessment: null, failure: null });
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

/** Take up what another page or program has saved, and the date. True if either is new. */
async function takeUpChanges() {
  await saves;
  const known = open.project;
  const project = await ask("state", ofProject());
  if (open.project !== known || unsaved) return false; // the answer is older than what the page has done since
  if (project.revision === known.revision) {
    const isNewDay = project.day !== known.day;
    known.day = project.day;
    return isNewDay;
  }
  if (open.refusal) tell("error", `Not saved. ${project.name} was changed by another program or page, so make your change again.`);
  adopt(project);
  announce("saved");
  showSaving();
  return true;
}

/** Assess the project as the server has it, such as when that has lost the assessment on show. */
export async function refresh() {
  await takeUpChanges();
  await assess();
}

export async function refreshIfChanged() {
  if (open.project && (await takeUpChanges())) await assess();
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
      const refusal = route === "correct" ? null : open.refusal; // it stands until the corrections are saved
      tell("error", refusal?.message ?? "", refusal?.remedy);
      tell("notice", answer.notice);
      announce("saved");
    }
    return answer;
  });
  function assessIfChanged(answer) {
    if (answer.name) guarded(assess)();
  }
  function refreshIfBehind(error) {
    if (error.status === 409) setTimeout(guarded(refresh));
  }
  saves = saved.then(assessIfChanged, refreshIfBehind).finally(() => {
    unsaved -= 1;
    showSaving();
  });
  return saved;
}

/** Set one correction by its path, such as ["defaults", "ucs"]. A blank value takes it away. */
export function correct([section, key], value) {
  const holder = key === undefined ? open.draft : (open.draft[section] ??= {});
  if (value === undefined || value === "") delete holder[key ?? section];
  else holder[key ?? section] = value;
  if (key !== undefined && !Object.keys(holder).length) delete open.draft[section];
  return saveDraft();
}

export function calibrate(ticked) {
  calibrating = ticked;
  return saveDraft();
}

async function saveDraft() {
  const asked = { corrections: structuredClone(open.draft), calibrate: isCalibrated() };
  try {
    await save("correct", asked);
    open.refusal = null;
    if (asked.calibrate === calibrating) calibrating = null;
  } catch (error) {
    open.refusal = error;
    error.message = `Not saved. ${error.message.replace(/^\[(\w+)\]:? /, (_, section) => `In ${section.replace("_", " ")}: `)}`;
    error.remedy = error.status === 422 ? button("Discard it", guarded(() => goBackTo(open.project))) : button("Try again", guarded(saveDraft));
    throw error;
  } finally {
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
  const run = runAssessment(() => assessing === run).finally(() => {
    if (assessing === run) assessing = null;
    showStanding();
    if (!assessing && !isStale()) guarded(addScenarios)();
  });
  assessing = run;
  showStanding();
  return run;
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
  if (!result) return;
  if (result.name !== before?.name) await showAssessment(result);
  if (isLatest() && isStale()) await takeUpChanges(); // it may be of a change that another program made
}

async function showAssessment(result) {
  Object.assign(open, { assessment: result, failure: null });
  if (result.changed) tell("notice", `${open.project.notice} ${result.changed}`.trim());
  showStanding();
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

/** Wait until all that was typed is either saved or refused. */
async function savesEnded() {
  document.activeElement?.closest("input")?.blur(); // which saves what is typed in it
  while (unsaved) await saves;
  await new Promise((resume) => setTimeout(resume)); // for a refusal to be noted
}

/** Likewise, and throw if any of it was refused. */
export async function allSaved() {
  await savesEnded();
  if (open.refusal) throw Object.assign(new Refusal(open.refusal.message, 422), { remedy: open.refusal.remedy });
}

/** Say so wherever the ratings on show are not those of the mine as it stands. */
function showStanding() {
  showWhatIf();
  showStaleness();
}

function showWhatIf() {
  const without = open.assessment?.without ?? [];
  const back = (text, ids) => button(text, guarded(() => putBack(ids)));
  const buttons = without.map((id) => back(`Put back ${id}`, [id]));
  if (without.length > 1) buttons.push(back("Put all back", without));
  tell("what-if", without.length ? "This is a what-if, and not the mine as it stands." : "", ...buttons);
}

function showStaleness() {
  const { assessment, project } = open;
  document.body.classList.toggle("is-stale", isStale());
  document.body.classList.toggle("is-assessing", Boolean(assessing));
  if (assessing || !isStale()) return tell("stale", "");
  const assessNow = button("Assess now", guarded(assess));
  if (!assessment) return tell("stale", "The project has no ratings yet.", assessNow);
  if (assessment.revision === project.revision) return tell("stale", `The ratings shown are as of ${assessment.day}.`, assessNow);
  const settings = (of) => JSON.stringify([of.corrections, of.calibrate]);
  const undo = settings(assessment) !== settings(project) && button("Undo the change", guarded(() => goBackTo(assessment)));
  return tell("stale", "The ratings shown are from before your last change.", assessNow, undo);
}

function showSaving() {
  const { name, path } = open.project;
  let state = open.refusal ? "a change is not saved" : "saved";
  if (unsaved) state = "saving…";
  Object.assign(byId("saved"), { textContent: `${name}: ${state}`, title: path });
}
