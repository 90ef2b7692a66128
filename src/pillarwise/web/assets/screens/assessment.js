// The finding, the plan, the ranked list, and the chosen pillar.
import { element } from "shared/dom.js";
import { PlanView } from "shared/plan.js";
import { RegisterView } from "shared/register.js";
import { guarded } from "../messages.js";
import { controls, heading, note, part, showFigure, whenShown } from "../parts.js";
import { calibrate, isCalibrated, on, open } from "../project.js";
import { Detail } from "./detail.js";

function summary() {
  const tick = element("input", { type: "checkbox", name: "calibrate", onchange: guarded(() => calibrate(tick.checked)) });
  const title = "Weakness that inspections show always counts. This makes it count in full, and lets good news count too.";
  const calibrating = element("label", { title }, tick, " Calibrate to the inspections");
  const warnings = part("warnings");
  const counted = element("summary");
  const folded = element("details", {}, counted, warnings);
  const typed = note("");
  on("saved", () => (tick.checked = isCalibrated()));
  on("parts", () => {
    const { rows, typed: defaults = [] } = open.assessment ?? {};
    const count = warnings.children.length;
    calibrating.hidden = !rows?.observed.some(Boolean);
    counted.textContent = `${count} warning${count === 1 ? "" : "s"}`;
    folded.hidden = !count;
    folded.open = warnings.textContent.length < 360;
    typed.textContent = defaults.length ? `Defaults that you typed: ${defaults.join("; ")}.` : "";
  });
  return element("div", { id: "summary" }, part("finding"), controls(part("counts"), calibrating), typed, folded);
}

export function assessmentScreen() {
  const planBox = element("div", { id: "plan" });
  const graph = element("div");
  const list = element("div", { className: "list", id: "register" });
  const detail = new Detail();
  const map = new PlanView(planBox, { onPick: guarded(pick) });
  const register = new RegisterView(list, { pageSize: 15, onPick: guarded(pick) });
  const split = element("div", { className: "split rated" }, element("div", { className: "view" }, planBox, graph), list, detail.box);
  let without = [];

  async function pick(id) {
    if (open.assessment.plan) map.choose(id);
    register.choose(id);
    await detail.show(id);
    if (detail.box.getBoundingClientRect().top > innerHeight - 120) detail.box.scrollIntoView({ block: "start" });
  }

  async function showAssessment() {
    const { plan, rows, graph: figure } = open.assessment;
    planBox.hidden = !plan;
    graph.hidden = Boolean(plan);
    if (plan) map.show(plan, open.assessment.without.length > without.length ? "moved" : undefined);
    without = open.assessment.without;
    register.show(rows);
    const worst = rows.id[Math.max(0, rows.rank.indexOf(1))];
    const id = rows.id.includes(detail.chosen) ? detail.chosen : worst;
    if (plan) map.choose(id, { stay: true });
    if (id === detail.chosen) register.choose(id);
    await Promise.all([detail.show(id), figure && showFigure(graph, { ...figure, layout: { ...figure.layout, height: 320 } })]);
  }

  const results = element(
    "div",
    {},
    summary(),
    split,
    detail.simulation,
    part("removal"),
    part("actions"),
    part("consequences"),
    part("decisive_assumptions"),
    element("details", {}, element("summary", {}, "Other assumptions"), part("other_assumptions")),
    heading("What was not checked"),
    part("not_checked"),
  );
  on("opened", () => {
    detail.forget();
    register.filter.value = "";
  });
  on("assessed", () => {
    results.hidden = !open.assessment;
    whenShown(split, () => open.assessment && showAssessment());
  });
  return results;
}
