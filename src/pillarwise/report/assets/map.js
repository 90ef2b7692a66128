// A Leaflet map of plain x and y, with a scale bar and north, that follows the size of its box.
import { element } from "shared/dom.js";

/** Rings of flat [x, y, x, y, ...] as Leaflet takes them. */
export function latLngs(rings) {
  return rings.map((ring) => Array.from({ length: ring.length / 2 }, (_, k) => L.latLng(ring[2 * k + 1], ring[2 * k])));
}

export class MineMap {
  #whole = null;
  #moved = false; // by the user, or to show a pillar; until then, a resize shows the whole again

  constructor(box, { inMetres = true } = {}) {
    this.leaflet = L.map(box, {
      crs: L.CRS.Simple,
      renderer: L.canvas({ padding: 0.25, tolerance: 2 }),
      attributionControl: false,
      trackResize: false,
      minZoom: -20,
      maxZoom: inMetres ? 8 : 28,
      zoomSnap: 0,
      wheelPxPerZoomLevel: 80,
    }).setView([0, 0], 0);
    if (inMetres) L.control.scale({ imperial: false }).addTo(this.leaflet);
    this.#addControl("topright", element("div", { className: "north", title: "North of the plan's grid" }, "▲", element("br"), "N"));
    const all = element("a", { href: "#", role: "button", title: "Show the whole plan", "aria-label": "Show the whole plan" }, "⌂");
    all.onclick = (event) => {
      event.preventDefault();
      this.showWhole();
    };
    this.#addControl("topleft", element("div", { className: "leaflet-bar" }, all));
    this.leaflet.on("dragstart zoomanim", () => (this.#moved = true));
    box.addEventListener("touchmove", () => (this.#moved = true), { passive: true });
    new ResizeObserver(() => this.#resized(box)).observe(box);
  }

  /** The view stays where it is, unless these are other bounds than before. */
  holds(bounds) {
    const same = this.#whole?.isValid() && bounds.isValid() && this.#whole.equals(bounds, 1);
    this.#whole = bounds;
    if (!same) this.showWhole();
  }

  showWhole() {
    if (!this.#whole?.isValid()) return;
    this.leaflet.invalidateSize({ pan: false });
    if (this.leaflet.getSize().x) this.leaflet.fitBounds(this.#whole, { padding: [12, 12], animate: false });
    this.#moved = false;
  }

  moveTo(centre, zoom) {
    this.#moved = true;
    this.leaflet.setView(centre, zoom, { animate: false });
  }

  #resized(box) {
    if (!box.clientWidth) return;
    if (this.#moved) this.leaflet.invalidateSize({ animate: false });
    else this.showWhole();
  }

  #addControl(position, content) {
    L.DomEvent.disableClickPropagation(content);
    Object.assign(L.control({ position }), { onAdd: () => content }).addTo(this.leaflet);
  }
}
