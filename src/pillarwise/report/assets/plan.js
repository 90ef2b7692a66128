// The plan of a mine: its pillars, coloured and named, with any hazard zones and assets above them.
import { colouringsOf } from "shared/colourings.js";
import { element } from "shared/dom.js";
import { latLngs, MineMap } from "shared/map.js";

const INK = "#22303c";
const ASSET = "#0a3d91";
const UNKNOWN = { fillColor: "#6f7780", color: INK, weight: 0.5, dashArray: null };
const REMOVED = { fillColor: "#ffffff", dashArray: "3 3" };
const LETTER = 7; // pixels, across and up, for a name
const LINE = 13;
const MOST_NAMES = 450;
const ALWAYS_NAMED = 8; // of the worst, however small they are
const CHOSEN_SIZE = 14; // pixels: a chosen pillar is shown at least so wide

const isDark = (colour) => parseInt(colour.slice(3, 5), 16) < 128; // by its green

export class PlanView {
  #plan = null;
  #shapes = new Map(); // by position in the plan, for the mine that is shown
  #chosen = -1;
  #isPainted = false;

  /** `onPick` is told the id of a pillar that is clicked. `surface` shows zones and assets from the start. */
  constructor(box, { onPick, surface = false } = {}) {
    this.onPick = onPick;
    this.mine = element("select", { name: "mine", onchange: () => this.#draw() });
    this.colouring = element("select", { name: "colouring", onchange: () => this.#paint() });
    this.step = element("input", { type: "range", name: "step", min: 0, oninput: () => this.#paint() });
    this.stepShown = element("output");
    this.surface = element("input", { type: "checkbox", name: "surface", checked: surface, onchange: () => this.#drawSurface() });
    this.legend = element("div", { className: "keys" });
    const canvas = element("div", { className: "map" });
    const controls = element(
      "div",
      { className: "controls" },
      element("label", {}, "Mine ", this.mine),
      element("label", {}, "Colour by ", this.colouring),
      element("label", {}, "Step ", this.step, " ", this.stepShown),
      element("label", {}, this.surface, " Surface"),
      this.legend,
    );
    box.replaceChildren(controls, canvas);
    this.map = new MineMap(canvas);
    const { leaflet } = this.map;
    this.rock = L.featureGroup().addTo(leaflet);
    this.above = L.featureGroup().addTo(leaflet);
    this.marks = L.layerGroup().addTo(leaflet);
    this.names = L.layerGroup().addTo(leaflet);
    this.rock.on("click", ({ propagatedFrom }) => this.onPick?.(this.#plan.id[propagatedFrom.position]));
    this.rock.bindTooltip(({ position }) => element("span", {}, this.#described(position)), { sticky: true });
    leaflet.on("moveend", () => this.#name());
  }

  show(plan, colouring = this.colouring.value) {
    this.#plan = plan;
    this.#chosen = -1;
    const mine = Math.min(Math.max(this.mine.selectedIndex, 0), plan.mines.length - 1);
    this.mine.replaceChildren(...plan.mines.map((name, k) => new Option(name || "unnamed", k, false, k === mine)));
    this.mine.parentNode.hidden = plan.mines.length < 2;
    this.colourings = colouringsOf(plan, () => Number(this.step.value));
    const options = Object.entries(this.colourings).map(([name, { title }]) => new Option(title, name, false, name === colouring));
    this.colouring.replaceChildren(...options);
    this.step.max = plan.cascade_step.reduce((last, step) => Math.max(last, step ?? 0), 0);
    this.step.value = 1;
    this.surface.parentNode.hidden = !plan.zones.length && !plan.assets.length;
    this.#draw();
  }

  /** Outline a pillar, and bring it into view unless that is to `stay` as it is. */
  choose(id, { stay = false } = {}) {
    const plan = this.#plan;
    this.#chosen = plan.id.indexOf(id);
    if (this.#chosen >= 0 && plan.mine[this.#chosen] !== this.mine.selectedIndex) {
      this.mine.selectedIndex = plan.mine[this.#chosen];
      this.#draw();
    }
    this.#mark();
    const { leaflet } = this.map;
    const bounds = this.#shapes.get(this.#chosen)?.getBounds();
    if (bounds && !stay && leaflet.getSize().x) {
      const zoom = Math.max(leaflet.getZoom(), Math.log2(CHOSEN_SIZE / plan.size[this.#chosen]));
      if (zoom > leaflet.getZoom() + 1 || !leaflet.getBounds().contains(bounds)) this.map.moveTo(this.#centre(this.#chosen), zoom);
    }
    this.#name();
  }

  #centre(i) {
    return L.latLng(this.#plan.centres[1][i], this.#plan.centres[0][i]);
  }

  #described(i) {
    const { id, risk, fos, stress } = this.#plan;
    const figures = fos[i] === null ? "" : `, FoS ${fos[i].toFixed(2)}, ${stress[i].toFixed(1)} MPa`;
    return `${id[i]}: ${risk[i]}${figures}`;
  }

  #draw() {
    const plan = this.#plan;
    const mine = this.mine.selectedIndex;
    this.#isPainted = false;
    this.rock.clearLayers();
    this.#shapes.clear();
    const drawn = { color: INK, fillOpacity: 1, smoothFactor: 0.3 };
    this.workings = L.polygon(latLngs(plan.boundaries[mine]), { ...drawn, weight: 1, fillColor: "#fff", interactive: false });
    this.rock.addLayer(this.workings);
    for (const i of plan.worst_first) {
      if (plan.mine[i] !== mine) continue;
      const shape = Object.assign(L.polygon(latLngs(plan.outlines[i]), { ...drawn, weight: 0.5 }), { position: i });
      this.#shapes.set(i, shape);
      this.rock.addLayer(shape);
    }
    this.#drawSurface();
    this.#mark();
  }

  #paint() {
    const plan = this.#plan;
    const { names, colours, of } = this.colourings[this.colouring.value];
    const used = new Set();
    for (const [i, shape] of this.#shapes) {
      const isRated = plan.fos[i] !== null;
      const level = isRated ? of(i) : null;
      if (level === null) {
        used.add(isRated ? "not known" : plan.risk[i]);
        shape.setStyle(plan.risk[i] === "removed" ? REMOVED : UNKNOWN);
      } else {
        used.add(names[level]);
        const fillColor = colours[level];
        const edge = level >= 2 ? { color: fillColor, weight: 1.5 } : { color: INK, weight: 0.5 }; // so the worst show, however small
        shape.setStyle({ fillColor, ...edge });
      }
    }
    const keys = [
      ...names.map((name, k) => [name, colours[k]]),
      ["not known", UNKNOWN.fillColor],
      ["not assessed", UNKNOWN.fillColor],
      ["removed", REMOVED.fillColor],
    ];
    const zones = this.surface.checked ? plan.zones.map(({ name, colour }) => [name, `${colour}55`]) : [];
    const key = ([name, colour]) => element("span", {}, element("i", { style: `background: ${colour}` }), name);
    this.legend.replaceChildren(...[...keys.filter(([name]) => used.has(name)), ...zones].map(key));
    this.step.parentNode.hidden = this.colouring.value !== "cascade";
    this.stepShown.value = Number(this.step.max) ? `${this.step.value} of ${this.step.max}` : "nothing more fails under today's load";
    this.#isPainted = true;
    this.#name();
  }

  #drawSurface() {
    this.above.clearLayers();
    const { zones, assets } = this.surface.checked ? this.#plan : { zones: [], assets: [] };
    for (const { colour, outline } of zones) {
      this.above.addLayer(L.polygon(latLngs(outline), { color: colour, weight: 1.5, fillOpacity: 0.25, interactive: false }));
    }
    for (const [k, { id, caption, lines }] of assets.entries()) {
      const points = latLngs(lines);
      const style = { color: ASSET, weight: 3, radius: 4 };
      const shape = points[0].length > 1 ? L.polyline(points, style) : L.circleMarker(points[0][0], style);
      this.above.addLayer(shape.bindTooltip(element("span", {}, caption), { sticky: true }));
      if (k >= ALWAYS_NAMED) continue;
      const icon = L.divIcon({ className: "name asset", iconSize: [0, 0], html: element("span", {}, id) });
      this.above.addLayer(L.marker(points[0][0], { icon, interactive: false, keyboard: false, zIndexOffset: 1000 }));
    }
    const bounds = L.latLngBounds([]).extend(this.workings.getBounds());
    for (const { outline } of zones) bounds.extend(latLngs(outline).flat());
    this.map.holds(bounds);
    this.#paint();
  }

  #mark() {
    this.marks.clearLayers();
    const shape = this.#shapes.get(this.#chosen);
    if (shape) this.marks.addLayer(L.polygon(shape.getLatLngs(), { color: "#0a58ca", weight: 4, fill: false, interactive: false }));
  }

  /** Names go to the pillars in view that are large enough for them, worst first, and never overlap. */
  #name() {
    this.names.clearLayers();
    if (!this.#plan || !this.#isPainted) return;
    const { id, size, risk } = this.#plan;
    const { leaflet } = this.map;
    const view = leaflet.getBounds();
    const scale = 2 ** leaflet.getZoom();
    const placed = [];
    const positions = [...this.#shapes.keys()];
    const urgent = new Set([this.#chosen, ...positions.slice(0, ALWAYS_NAMED).filter((i) => risk[i] !== "low")]);
    for (const i of new Set([...urgent, ...positions])) {
      const width = LETTER * (id[i]?.length ?? 0);
      const fits = 2.5 * size[i] * scale > Math.max(1.3 * width, 2 * LINE);
      if (!this.#shapes.has(i) || !(fits || urgent.has(i)) || !view.contains(this.#centre(i))) continue;
      const { x, y } = leaflet.latLngToContainerPoint(this.#centre(i));
      if (placed.some((other) => Math.abs(other.x - x) < (other.width + width) / 2 && Math.abs(other.y - y) < LINE)) continue;
      const fill = this.#shapes.get(i).options.fillColor; // a name may cover its pillar, so it takes its colour
      const style = `background: ${fill}; color: ${isDark(fill) ? "#fff" : "#111"}`;
      const icon = L.divIcon({ className: "name", iconSize: [0, 0], html: element("span", { style, className: i === this.#chosen ? "chosen" : "" }, id[i]) });
      this.names.addLayer(L.marker(this.#centre(i), { icon, interactive: false, keyboard: false }));
      if (placed.push({ x, y, width }) >= MOST_NAMES) break;
    }
  }
}
