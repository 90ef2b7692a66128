// The plan. Every colouring darkens as things get worse, so that it also reads in grey.
let markOnPlan = () => {};

// `before` holds the governing stresses from before any pillar was removed.
function showPlan(plan, onPick, before) {
  const [panel, , moved] = [...element("colouring").options].slice(-3);
  panel.hidden = plan.panel_stress.every((value) => value === null);
  const mine = element("mine"), chosen = Math.min(Math.max(mine.selectedIndex, 0), plan.mines.length - 1);
  mine.replaceChildren(...plan.mines.map((name, k) => new Option(name || "unnamed", k, false, k === chosen)));
  element("choosing").hidden = plan.mines.length < 2;
  moved.hidden = !before;
  element("zoning").hidden = !plan.zones.length;
  if (element("colouring").selectedOptions[0].hidden) element("colouring").value = "risk";
  let marked = -1;
  const RAMP = ["#e3eef8", "#ffe08a", "#f08a3c", "#b2182b", "#4a0010"], UNKNOWN = ["not assessed", "#fff"];
  const lastStep = plan.cascade_step.reduce((a, b) => Math.max(a, b || 0), 0);
  const slider = element("step");
  function banded(stresses) {
    const known = stresses.filter((value) => value > 0);
    const [least, most] = [Math.min, Math.max].map((pick) => known.reduce((a, b) => pick(a, b), known[0] ?? 0));
    const band = (most - least) / 5 || 1, level = (k) => Number((least + k * band).toPrecision(3));
    return { names: RAMP.map((_, k) => `${level(k)} to ${level(k + 1)} MPa`), of: (i) => Math.max(0, Math.min(4, Math.floor((stresses[i] - least) / band))) };
  }
  const RISKS = ["low", "moderate", "high", "critical"], FOS = [1.8, 1.4, 1];
  const colourings = {
    risk: { names: RISKS, of: (i) => RISKS.indexOf(plan.risk[i]) },
    fos: { names: ["FoS over 1.8", "1.4 to 1.8", "1 to 1.4", "under 1"], of: (i) => FOS.filter((limit) => plan.fos[i] < limit).length },
    stress: banded(plan.stress),
    panel: banded(plan.panel_stress),
    moved: {
      names: ["gains under 2 %", "2 to 10 %", "10 to 20 %", "20 to 50 %", "over 50 %"],
      of: (i) => [1.02, 1.1, 1.2, 1.5].filter((gain) => plan.stress[i] > gain * before[i]).length,
    },
    cascade: {
      names: ["standing", "fails later", "fails at this step", "has failed"],
      of: (i) => {
        const step = plan.cascade_step[i];
        return plan.observed[i] === "failed" ? 3 : step ? 2 + Math.sign(slider.value - step) : 0;
      },
    },
  };
  const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  const shape = ([x, y], more) => ({ x, y, mode: "lines", fill: "toself", hoverinfo: "skip", line: { color: "#22303c", width: 0.6, simplify: false }, ...more });
  const labels = plan.id.map((id, i) => `${plain(id)}: ${plan.risk[i]}` + (plan.fos[i] === null ? "" : `, FoS ${plan.fos[i].toFixed(2)}, ${plan.stress[i].toFixed(1)} MPa`)
    + (plan.panel_stress[i] === null ? "" : ` (whole-mine ${plan.panel_stress[i].toFixed(1)})`));

  function draw() {
    const mode = element("colouring").value, { names, of } = colourings[mode];
    const classes = [...names.map((name, k) => [name, RAMP[k]]), UNKNOWN].map(([name, fillcolor]) => shape([[], []], { name, fillcolor, showlegend: false }));
    classes.at(-1).fillpattern = { shape: "x", size: 4, fgcolor: "#22303c", bgcolor: "#fff" };
    const shown = plan.id.map((_, i) => i).filter((i) => plan.mine[i] === mine.selectedIndex && !plan.removed[i]);
    shown.forEach((i) => {
      const [x, y] = plan.outlines[i];
      const trace = classes.at(plan.fos[i] === null ? -1 : of(i));
      trace.x.push(...x);
      trace.y.push(...y);
    });
    element("stepping").hidden = mode !== "cascade";
    element("stepping").lastElementChild.value = lastStep ? `${slider.value} of ${lastStep}` : "nothing more fails under today's load";
    const [x, y] = plan.centres.map((values) => shown.map((i) => values[i])), axis = { showgrid: false, zeroline: false, tickformat: ",", automargin: true };
    const picks = { x, y, text: shown.map((i) => labels[i]), customdata: shown, hoverinfo: "text", mode: "markers", marker: { color: "rgba(0,0,0,0)" }, showlegend: false };
    const used = classes.filter((trace) => trace.x.length);
    const keys = used.map(({ name, fillcolor }) => ({ name, x: [null], y: [null], mode: "markers", marker: { symbol: name === UNKNOWN[0] ? "square-x" : "square", size: 13, color: fillcolor, line: { width: 1 } } }));
    const outlined = !shown.includes(marked) ? [] : [shape(plan.outlines[marked], { fill: "none", showlegend: false, line: { color: "#0a58ca", width: 3 } })];
    const zones = (element("zones").checked ? plan.zones : []).map(({ name, colour, outline }) => shape(outline, { name, fillcolor: `${colour}50`, line: { color: colour, width: 1.5 } }));
    return drawFigure(element("plan"), {
      data: [shape(plan.boundaries[mine.selectedIndex], { fillcolor: "#fff", showlegend: false }), ...zones, ...used, ...keys, ...outlined, ...(x.length <= 20000 ? [picks] : [])],
      layout: {
        height: 480, margin: { l: 50, r: 10, t: 30, b: 40 }, plot_bgcolor: "#b9c2ca", hovermode: "closest", uirevision: String([mine.selectedIndex, plan.centres[0][0], zones.length]),
        font: { family: "system-ui, sans-serif", size: 13 }, legend: { orientation: "h", y: 1.01, yanchor: "bottom", itemclick: false, itemdoubleclick: false }, showlegend: true,
        xaxis: { ...axis, title: { text: "x, m (grey is solid rock)" } }, yaxis: { ...axis, title: { text: "y, m" }, scaleanchor: "x" },
      },
    });
  }

  markOnPlan = (id) => { marked = plan.id.indexOf(id); mine.selectedIndex = plan.mine[marked] ?? mine.selectedIndex; draw(); };
  slider.max = lastStep;
  slider.value = Math.min(1, lastStep);
  element("colouring").onchange = element("zones").onchange = mine.onchange = slider.oninput = draw;
  draw().then((box) => {
    box.removeAllListeners("plotly_click");
    if (onPick) box.on("plotly_click", ({ points }) => onPick(plan.id[points[0].customdata]));
  });
}
