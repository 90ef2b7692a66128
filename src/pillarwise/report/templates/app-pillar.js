// The chosen pillar: its three views, the sliders, and its simulation.
const sliding = { changes: {}, busy: false, again: false, settled: null };

function showPillar({ pillar, figures, views, advice }) {
  const changed = "unfinished" in pillar, risk = `${pillar.risk ?? "unknown"} risk`;
  element("name").textContent = `${state.picked.id}${changed ? ", what if" : ""}: ${risk}`;
  element("name").className = pillar.risk ?? "";
  for (const [name, text] of Object.entries(figures)) element(name).textContent = text;
  element("why").textContent = pillar.unfinished
    ? "Outside the surrogate's range, so this is only an estimate until you let go of the slider."
    : [pillar.reason, ...advice].join(" ");
  element("views").innerHTML = views; // escaped by the server
  element("others").textContent = "";
}

function showSliders(pillar) {
  const widest = Math.min(1.6 * pillar.width, pillar.width + 0.9 * (pillar.room_width ?? Infinity));
  const sliders = [
    ["width", "Width, m", pillar.width, 0.4 * pillar.width, widest, 1], ["height", "Height, m", pillar.height, 0.5 * pillar.height, 2.5 * pillar.height, 1],
    ["ucs", "UCS, MPa", pillar.ucs, 0.3 * pillar.ucs, Math.min(600, 1.7 * pillar.ucs), 0], ["load", "Load, × today’s", 1, 0.3, 2.5, 2],
    ...(pillar.gsi ? [["gsi", "GSI", pillar.gsi, Math.min(15, pillar.gsi), Math.max(95, pillar.gsi), 0]] : []),
  ];
  sliding.changes = {};
  element("sliders").replaceChildren(...sliders.map(([name, text, value, min, max, digits]) => {
    const label = document.createElement("label"), shown = document.createElement("output");
    const input = Object.assign(document.createElement("input"), { type: "range", name, min, max, step: "any", value });
    shown.value = value.toFixed(digits);
    input.oninput = guarded(() => {
      shown.value = (sliding.changes[name] = Number(input.value)).toFixed(digits);
      return follow();
    });
    input.onchange = guarded(settle);
    label.append(text, input, shown);
    return label;
  }));
}

// One question at a time, and always the latest.
async function follow() {
  sliding.again = true;
  if (sliding.busy) return;
  sliding.busy = true;
  try {
    while (sliding.again) {
      sliding.again = false;
      sliding.settled = null;
      const { changes } = sliding, answer = await ask("pillar", { id: state.picked.id, changes });
      if (changes === sliding.changes && !sliding.settled) showPillar(answer);
    }
  } finally {
    sliding.busy = false;
  }
}

// Once a slider is let go, the whole mine is evaluated, to say what becomes of the other pillars.
async function settle() {
  const { changes } = sliding, asked = JSON.stringify(changes);
  const answer = await runJob("what_if", { id: state.picked.id, changes });
  if (!answer || changes !== sliding.changes || asked !== JSON.stringify(changes)) return;
  sliding.settled = asked;
  showPillar(answer);
  element("others").textContent = answer.others;
}

async function pick(id) {
  const answer = await ask("pillar", { id });
  state.picked = answer.pillar;
  showSliders(answer.pillar);
  showPillar(answer);
  markOnPlan(id);
  element("simulation").hidden = true;
}

element("reset").onclick = guarded(() => pick(state.picked.id));
element("remove").onclick = guarded(() => {
  state.without = [...new Set([...state.without, state.picked.id])];
  element("colouring").value = "moved";
  return assess();
});
element("simulate").onclick = guarded(async () => {
  const { id } = state.picked, changed = Object.keys(sliding.changes).length;
  const result = await runJob("simulate", { id, changes: sliding.changes }), box = element("simulation");
  if (!result || id !== state.picked.id) return;
  box.hidden = false;
  box.children[0].textContent = `Simulation of ${id}${changed ? ", as the sliders had it" : ""}`;
  box.children[1].textContent = result.finding;
  result.solid ? drawFigure(element("solid"), result.solid) : Plotly.purge(element("solid"));
  drawFigure(element("curve"), result.curve);
  box.scrollIntoView({ block: "nearest" });
});
