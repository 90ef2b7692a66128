// The rules that are the site's to set.
import { element } from "shared/dom.js";
import { fieldsBut, fieldsOf, settings } from "../fields.js";
import { heading, note } from "../parts.js";
import { OF_PLANS, OF_TABLES } from "./input.js";

const GENERAL = ["name", "formula", "today"];
const BY_LAYER = ["pillar_layers", "boundary_layers", "label_layers", "extracted_layers"];

export function siteScreen() {
  return [
    note("What you type is saved in the project, and outranks its site file. A blank field shows what holds instead."),
    settings(null, fieldsOf("site", GENERAL)),
    heading("Limits of risk"),
    settings("risk", fieldsOf("risk")),
    heading("Months between inspections"),
    settings("inspection", fieldsOf("inspection")),
    heading("Whole-mine loads"),
    settings("plan", fieldsBut("plan", [...OF_PLANS, ...BY_LAYER])),
    heading("The site's own strength formula"),
    note("Strength is k × width^a / height^b, in m and MPa. It is saved once it has k and both exponents."),
    settings("site_formula", fieldsOf("site_formula")),
    heading("Assumptions"),
    element("details", {}, element("summary", {}, "Change these only on evidence"), settings(null, fieldsBut("site", [...GENERAL, ...OF_TABLES]))),
  ];
}
