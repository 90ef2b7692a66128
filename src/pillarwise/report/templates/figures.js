// Figures, on the screen and on paper.
const element = (id) => document.getElementById(id);
const chance = (p) => (p < 0.0001 ? "under 0.0001" : p.toFixed(p < 0.001 ? 4 : 3));

function drawFigure(box, { data, layout }) {
  return Plotly.react(box, data, layout, { responsive: true, displaylogo: false, showSendToCloud: false });
}

function drawFigures(root) {
  for (const box of root.querySelectorAll(".figure")) {
    const figure = JSON.parse(box.querySelector("script").textContent);
    drawFigure(box, figure).then(() => figure.steps?.length && addStepper(box, figure));
  }
}

// Each step adds its points to one trace. The last but one trace outlines the step that is shown.
function addStepper(box, { data, steps }) {
  const controls = Object.assign(document.createElement("label"), { className: "controls" });
  const slider = Object.assign(document.createElement("input"), { type: "range", min: 0, max: steps.length, value: steps.length });
  const caption = document.createElement("output");
  slider.style.cssText = "flex: 0 0 35%; padding: 0";
  controls.append("Step", slider, caption);
  box.before(controls);
  const traces = [...new Set(steps.map((step) => step.trace))];
  slider.oninput = () => {
    const done = steps.slice(0, slider.value), last = done.at(-1);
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
    const shared = box.closest(".grid")?.children.length > 1;
    Plotly.relayout(box, { width: width && width / (1 + shared), autosize: !width, "font.size": width ? 10 : 13 });
  }
};
addEventListener("beforeprint", resizeFigures(680));
addEventListener("afterprint", resizeFigures(null));
