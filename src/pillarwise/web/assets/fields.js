// Forms, built from the quantities as the server declares them.
import { element } from "shared/dom.js";
import { guarded } from "./messages.js";
import { correct, on, open } from "./project.js";
import { request } from "./server.js";

export const declared = await request("GET", "forms");

/** The fields of one form: all of them, or those that are named. */
export function fieldsOf(form, names) {
  const fields = declared.forms.fields[form];
  return names ? names.map((name) => fields.find((field) => field.name === name)) : fields;
}

export const fieldsBut = (form, names) => fieldsOf(form).filter(({ name }) => !names.includes(name));
export const grid = (...children) => element("div", { className: "fields" }, ...children);

/** A labelled input with its explanation. Its `input` is a property. */
export function field({ name, label, help, unit = "", choices = [], default: usual = "" }, properties = {}) {
  const input = choices.length
    ? element("select", { name }, ["", ...choices].map((choice) => new Option(choice || usual, choice)))
    : element("input", { name, placeholder: usual, autocomplete: "off", ...properties });
  const title = element("span", {}, unit ? `${label}, ${unit}` : label);
  return Object.assign(element("label", { className: "field" }, title, input, element("span", { className: "note" }, help)), { input });
}

/** The usual fields at once, and each other group folded away. */
export function grouped(fields, make) {
  const groups = Map.groupBy(fields, ({ group }) => group);
  const usual = groups.get("Usual") ?? [];
  groups.delete("Usual");
  return [grid(usual.map(make)), ...[...groups].map(([group, some]) => element("details", {}, element("summary", {}, group), grid(some.map(make))))];
}

const inputs = new Set();

/** Whether the user has typed something that has not been sent yet. */
export const isTyping = () => [...inputs].some((input) => input.value !== input.dataset.sent);

/** A field that corrects a key of the site; `section` is null for one that is in none. Blank, it shows what holds instead. */
export function setting(section, declaration) {
  const made = field(declaration);
  const { input } = made;
  const within = (keys) => (section ? keys[section] : keys)?.[declaration.name];
  input.dataset.sent = "";
  inputs.add(input);
  input.onchange = guarded(async () => {
    input.dataset.sent = input.value;
    input.ariaInvalid = "true"; // until it is saved
    await correct(section ? [section, declaration.name] : [declaration.name], input.value.trim());
  });
  on("opened", () => (input.value = input.dataset.sent = "")); // what was typed is of another mine
  on("saved", () => {
    const fromFile = within(open.project.site_file);
    const otherwise = fromFile === undefined ? declaration.default : `${fromFile} (site file)`;
    if (input.options) input.options[0].text = otherwise && `(${otherwise})`;
    else input.placeholder = otherwise;
    if (input.value === input.dataset.sent) input.value = input.dataset.sent = asTyped(within(open.draft));
    input.classList.toggle("typed", within(open.project.corrections) !== undefined);
    input.ariaInvalid = null;
  });
  return made;
}

export const settings = (section, fields) => grid(fields.map((declaration) => setting(section, declaration)));

export function asTyped(value) {
  if (typeof value === "boolean") return value ? "yes" : "no";
  return Array.isArray(value) ? value.join(", ") : String(value ?? "");
}
