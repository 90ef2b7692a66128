// What each layer of the plan is read as, beside the drawing.
import { element } from "shared/dom.js";
import { latLngs, MineMap } from "shared/map.js";
import { declared } from "../fields.js";
import { guarded } from "../messages.js";
import { heading, note, table } from "../parts.js";
import { correct, open } from "../project.js";

const COLOURS = ["#1f6699", "#e67e22", "#22303c", "#17a2a2", "#41ab5d", "#8c6bb1", "#a68a00", "#c266a7"];

export class LayersView {
  #list = element("div");
  #canvas = element("div", { className: "map" });
  #rows = [];
  #built = "";
  box = element("div", { id: "layers", hidden: true }, heading("Layers"), note("Point at a row to see its layer alone."), element("div", { className: "grid" }, this.#list, this.#canvas));
  #map = new MineMap(this.#canvas, { inMetres: false });
  #drawing = L.featureGroup().addTo(this.#map.leaflet);

  /** The rows are built once for a drawing, so that a menu keeps the keyboard's focus. */
  show(layers) {
    this.box.hidden = !layers.length;
    const built = JSON.stringify([open.project.name, open.project.sources, layers.map(({ name }) => name)]);
    if (built !== this.#built) this.#build(layers);
    this.#built = built;
    layers.forEach(({ name, read_as: readAs }, k) => {
      const { menu, account } = this.#rows[k];
      account.textContent = readAs;
      menu.value = open.draft.layers?.[name] ?? open.project.site_file.layers?.[name] ?? "";
    });
  }

  #build(layers) {
    this.#drawing.clearLayers();
    this.#rows = layers.map(({ name, lines, texts }, k) => {
      const style = { color: COLOURS[k % COLOURS.length], weight: 1.2, radius: 1.5, interactive: false };
      const dots = latLngs([texts])[0].map((point) => L.circleMarker(point, style));
      const shapes = L.featureGroup([...(lines.length ? [L.polyline(latLngs(lines), style)] : []), ...dots]).addTo(this.#drawing);
      const menu = element("select", { "aria-label": `Role of ${name}` }, new Option("by its name", ""), declared.forms.layer_roles.map((role) => new Option(role, role)));
      menu.onchange = guarded(() => correct(["layers", name], menu.value));
      const title = element("span", {}, element("i", { className: "swatch", style: `background: ${style.color}` }), name || "(none)");
      return { title, menu, shapes, account: element("span") };
    });
    const rows = this.#rows.map(({ title, account, menu }) => [title, account, menu]);
    this.#list.replaceChildren(table(["Layer", "Was read as", "Read as"], rows));
    this.#list.querySelectorAll("tbody tr").forEach((row, k) => {
      for (const name of ["pointerenter", "focusin"]) row.addEventListener(name, () => this.#single(k));
      for (const name of ["pointerleave", "focusout"]) row.addEventListener(name, () => this.#single(null));
    });
    this.#map.holds(this.#drawing.getBounds());
  }

  #single(chosen) {
    this.#rows.forEach(({ shapes }, k) => {
      const opacity = chosen === null || chosen === k ? 1 : 0.12;
      shapes.setStyle({ opacity, fillOpacity: opacity });
    });
  }
}
