// Building elements. Strings always go in as text, so users' words are never markup.

/** An element. A property with a hyphen, and `role`, is an attribute; absent children are skipped. */
export function element(tag, properties = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-") || name === "role") made.setAttribute(name, value);
    else made[name] = value;
  }
  made.append(...children.flat().filter((child) => child || child === 0));
  return made;
}

export const byId = (id) => document.getElementById(id);

/** A button that does not submit the form it is in. */
export const button = (text, onclick, properties = {}) => element("button", { type: "button", onclick, ...properties }, text);
