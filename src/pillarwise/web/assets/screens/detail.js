// The chosen pillar: its figures and reasons, the sliders, and its simulation.
import { button, element } from "shared/dom.js";
import { guarded } from "../messages.js";
import { controls, note, showFigure, showHtml } from "../parts.js";
import { ofProject, open, refresh, takeAway } from "../project.js";
import { ask, runJob, stop } from "../server.js";

const FIGURES = { fos: "FoS", p: "P(failure)", yielded: "yielded volume" };

// Each has its name, title, value, least, most, and the decimals that are shown.
function slidersFor({ width, height, room_width: room, ucs, gsi }) {
  const sliders = [
    ["width", "Width, m", width, 0.4 * width, Math.min(1.6 * width, width + 0.9 * (room ?? Infinity)), 1],
    ["height", "Height, m", height, 0.5 * height, Math.min(200, 2.5 * height), 1],
    ["ucs", "UCS, MPa", ucs, Math.max(1, 0.3 * ucs), Math.min(600, 1.7 * ucs), 0],
    ["load", "Load, × today’s", 1, 0.3, 2.5, 2],
  ];
  return gsi ? [...sliders, ["gsi", "GSI", gsi, Math.min(15, gsi), Math.max(95, gsi), 0]] : sliders;
}

export class Detail {
  chosen = null; // the pillar that was last asked for
  #id = null; // the pillar on show, which the sliders and buttons act on
  #requests = 0;
  #changes = {}; // a new object at each move, so that an answer to an earlier one can be told
  #settled = null; // the changes that a whole evaluation has answered
  #asking = false;

  constructor() {
    this.title = element("h2");
    this.cards = element("div", { className: "cards" });
    this.sliders = element("div");
    this.others = element("p", { role: "status", id: "others" });
    this.texts = element("div");
    this.views = element("div");
    this.remove = button("Remove from plan", guarded(() => takeAway(this.#id)));
    this.actions = controls(
      button("Simulate in 3D", guarded(() => this.#simulate())),
      this.remove,
      button("Reset sliders", guarded(() => this.show(this.#id))),
    );
    this.past = element("a", {}, "Its history");
    this.box = element("aside", { id: "detail" }, this.title, this.cards, this.sliders, this.others, this.actions, this.texts, this.views, this.past);
    this.simulation = element("section", { id: "simulation", hidden: true });
  }

  forget() {
    this.chosen = null;
    this.#requests += 1;
    this.#empty();
  }

  /** What is on show stays, dimmed, until the answer comes. If none comes, it goes. */
  async show(id) {
    this.chosen = id;
    this.#requests += 1;
    const request = this.#requests;
    this.#leave();
    this.box.ariaBusy = "true";
    let detail = null;
    try {
      detail = await this.#ask(() => ask("pillar", ofProject({ assessment: open.assessment.name, id })));
    } finally {
      if (request === this.#requests) {
        if (detail) this.#enter(id, detail);
        else this.#empty();
      }
    }
  }

  /** Any work on the pillar on show stops, and its pictures go. */
  #leave() {
    stop("what_if");
    stop("simulate");
    this.#changes = {};
    this.simulation.hidden = true;
    this.box.ariaBusy = null;
  }

  #empty() {
    this.#leave();
    this.box.hidden = true;
  }

  #enter(id, detail) {
    this.#leave();
    this.#id = id;
    this.box.hidden = false;
    this.#fill(detail);
    this.sliders.replaceChildren(...(detail.sizes ? slidersFor(detail.sizes) : []).map((slider) => this.#slider(slider)));
    this.actions.hidden = !detail.sizes;
    this.remove.hidden = !open.assessment.plan?.id.includes(id);
    this.past.href = `#${encodeURIComponent(open.project.name)}/history`;
    this.past.onclick = () => dispatchEvent(new CustomEvent("history-of", { detail: id }));
  }

  get #isChanged() {
    return Object.keys(this.#changes).length > 0;
  }

  #question() {
    return ofProject({ assessment: open.assessment.name, id: this.#id, changes: this.#changes });
  }

  /** After a restart the server has lost the assessment, so it is made again, and that shows the pillar. */
  async #ask(question) {
    try {
      return await question();
    } catch (error) {
      if (error.status === 409) guarded(refresh)();
      throw error;
    }
  }

  #fill({ risk, figures, texts, views, others, unfinished }) {
    let rating = figures.fos ? `${risk} risk` : risk;
    if (unfinished) rating = "risk not known until it is simulated";
    this.title.textContent = `${this.#id}${this.#isChanged ? ", what if" : ""}: ${rating}`;
    this.title.className = risk.replace(" ", "-");
    const card = ([name, text]) => element("div", { className: "card" }, element("b", { "data-figure": name }, text), FIGURES[name]);
    this.cards.replaceChildren(...Object.entries(figures).map(card));
    this.texts.replaceChildren(...texts.filter(Boolean).map((text) => element("p", {}, text)));
    this.others.textContent = others;
    showHtml(this.views, views);
  }

  #slider([name, title, value, min, max, digits]) {
    const shown = element("output", { value: value.toFixed(digits) });
    const input = element("input", { type: "range", name, min, max, step: "any", value });
    input.oninput = guarded(() => {
      this.#changes = { ...this.#changes, [name]: Number(input.value) };
      stop("simulate");
      this.simulation.hidden = true;
      shown.value = Number(input.value).toFixed(digits);
      return this.#follow();
    });
    input.onchange = guarded(() => this.#settle());
    return element("label", { className: "slider" }, title, input, shown);
  }

  /** One question at a time, and always the latest. */
  async #follow() {
    if (this.#asking) return;
    this.#asking = true;
    try {
      let asked;
      while (asked !== this.#changes && this.#isChanged) {
        asked = this.#changes;
        const id = this.#id;
        const detail = await this.#ask(() => ask("pillar", this.#question()));
        const isSliding = id === this.#id && this.#isChanged;
        if (isSliding && this.#settled !== this.#changes) this.#fill(detail);
      }
    } finally {
      this.#asking = false;
    }
  }

  /** Once a slider is let go, the whole mine is evaluated, to say what becomes of the other pillars. */
  async #settle() {
    const changes = this.#changes;
    const detail = await this.#ask(() => runJob("what_if", "what_if", this.#question()));
    if (!detail || changes !== this.#changes) return;
    this.#settled = changes;
    this.#fill(detail);
  }

  async #simulate() {
    const title = `Simulation of ${this.#id}${this.#isChanged ? ", as the sliders had it" : ""}`;
    const result = await this.#ask(() => runJob("simulate", "simulate", this.#question()));
    if (!result) return;
    const solid = element("div", { id: "solid" });
    const curve = element("div");
    showHtml(this.simulation, "");
    this.simulation.append(
      element("h2", {}, title),
      element("p", {}, result.finding),
      element("div", { className: "grid" }, solid, curve),
      note("Drag the pillar to turn it. A quarter is cut away."),
    );
    this.simulation.hidden = false;
    await Promise.all([result.solid && showFigure(solid, result.solid), showFigure(curve, result.curve)]);
    this.simulation.scrollIntoView({ block: "nearest" });
  }
}
