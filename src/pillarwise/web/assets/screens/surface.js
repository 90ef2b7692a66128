// The ground above the mine: its levels, what stands on it, and the hazard zones.
import { element } from "shared/dom.js";
import { PlanView } from "shared/plan.js";
import { fileButton } from "../files.js";
import { controls, downloadButton, note, part, whenShown } from "../parts.js";
import { on, open } from "../project.js";
import { filesTable } from "./input.js";

export function surfaceScreen() {
  const box = element("div");
  const map = new PlanView(box, { surface: true });
  const layers = controls(downloadButton("Plan and zones as DXF", "register.dxf"), downloadButton("As GeoJSON", "register.geojson"));
  const mapped = element("div", { className: "rated" }, box, layers);
  on("assessed", () => {
    mapped.hidden = !open.assessment?.plan;
    whenShown(box, () => open.assessment?.plan && map.show(open.assessment.plan));
  });
  return [
    note("A terrain is points, contours or a GeoTIFF; with the pillars' elevations, it gives their depths. "
      + "Assets are a plan layer, or a table of id, x and y. Both are in the plan's coordinates."),
    controls(fileButton("Add a terrain", "terrain"), fileButton("Add assets", "assets")),
    filesTable(["terrain", "assets"]),
    mapped,
    part("surface", "The surface is assessed only for pillars that have positions and depths."),
  ];
}
