// Figures, on the screen and on paper.
import { element } from "shared/dom.js";

export function drawFigure(box, { data, layout }) {
  return Plotly.react(box, data, layout, { responsive: true, displaylogo: false, showSendToCloud: false });
}

export function drawFigures(root) {
  for (const box of root.querySelectorAll(".figure:not(.js-plotly-plot)")) {
    const figure = JSON.parse(box.querySelector("script").textContent);
    drawFigure(box, figure).then(() => figure.steps?.length && addStepper(box, figure));
  }
}

// Each step adds its points to one trace. The last but one trace outlines the step that is shown.
function addStepper(box, { data, steps }) {
  const controls = element("label", { className: "controls stepper" });
  const slider = element("input", { type: "range", min: 0, max: steps.length, value: steps.length });
  const caption = element("output");
  controls.append("Step", slider, caption);
  box.before(controls);
  const traces = [...new Set(steps.map((step) => step.trace))];
  slider.oninput = () => {
    const done = steps.slice(0, slider.value);
    const last = done.at(-1);
    const along = (axis) => [
      ...traces.map((trace) => [null, ...done.filter((step) => step.trace === trace).flatMap((step) => step.points[axis])]),
      last?.points[axis] ?? [],
    ];
    caption.value = `${done.length} of ${steps.length}: ${last?.caption ?? "as it is today"}`;
    Plotly.restyle(box, { x: along(0), y: along(1) }, [...traces, data.length - 2]);
  };
  slider.oninput();
}

// The width that fits between the margins of both A4 and Letter.
const resizeFigures = (width) => () => {
  for (const box of document.querySelectorAll(".js-plotly-plot")) {
    const abreast = box.closest(".grid")?.children.length > 1 ? 2 : 1;
    Plotly.relayout(box, { width: width && width / abreast, autosize: !width, "font.size": width ? 10 : 13 });
  }
};
addEventListener("beforeprint", resizeFigures(680));
addEventListener("afterprint", resizeFigures(null));
