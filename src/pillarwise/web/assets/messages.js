// The lines at the top of the page: what went wrong, and what was done.
import { byId } from "shared/dom.js";

export function tell(id, text, ...buttons) {
  byId(id).replaceChildren(text, ...buttons.filter(Boolean));
  byId(id).hidden = !text;
}

/** An action whose failure is shown, and not lost in the console. */
export const guarded = (action) => async (...given) => {
  try {
    return await action(...given);
  } catch (error) {
    if (error.status === undefined) console.error(error);
    tell("error", error.message, error.remedy);
    return undefined;
  }
};
