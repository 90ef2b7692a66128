// Figures, on the screen and on paper.
const element = (id) => document.getElementById(id);
const chance = (p) => (p < 0.0001 ? "under 0.0001" : p.toFixed(p < 0.001 ? 4 : 3));

function drawFigure(box, { data, layout }) {
  return Plotly.react(box, data, layout, { responsive: true, displaylogo: false, showSendToCloud: false });
}

function drawFigures(root) {
  for (const box of root.querySelectorAll(".figure")) {
    drawFigure(box, JSON.parse(box.querySelector("script").textContent));
  }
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
