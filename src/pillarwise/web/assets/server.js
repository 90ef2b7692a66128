// Asking the server, and watching its jobs. It does all the mechanics.
import { button, byId, element } from "shared/dom.js";

export class Refusal extends Error {
  constructor(message, status) {
    super(message.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase())); // but not that of a name
    this.status = status;
  }
}

export async function request(method, path, body) {
  const reply = await fetch(`/api/${path}`, { method, body, keepalive: method === "DELETE" }).catch(() => {
    throw new Refusal("The app has stopped, so that was not done. What was saved before is safe: start it again.", 0);
  });
  const answer = await reply.json();
  if (!reply.ok) throw new Refusal(answer.error, reply.status);
  return answer;
}

export const ask = (route, question = {}) => request("POST", route, JSON.stringify(question));

/** A function that asks one route, and gives null for an answer that a later question has overtaken. */
export function latestOf(route) {
  let count = 0;
  return async (question) => {
    count += 1;
    const own = count;
    const answer = await ask(route, question);
    return own === count ? answer : null;
  };
}

const running = new Map(); // by lane, how to stop its job

export const stop = (lane) => running.get(lane)?.();
export const stopAll = () => [...running.keys()].forEach(stop);

/** A job's result, or null if it is cancelled. A later job in the same lane cancels it. */
export async function runJob(lane, route, question) {
  stop(lane);
  const started = ask(route, question);
  const bar = element("progress");
  const label = element("span");
  const row = element("div", {}, bar, label, button("Cancel", () => cancel()));
  let cancelled = false;
  function cancel() {
    cancelled = true;
    row.remove();
    started.then(({ job }) => request("DELETE", `jobs/${job}`)).catch(() => {});
  }
  running.set(lane, cancel);
  try {
    const { job } = await started;
    for (;;) {
      const { state, text, share, result } = await request("GET", `jobs/${job}`);
      if (cancelled || state === "cancelled") return null;
      if (state === "done") return result;
      label.textContent = text;
      if (share === null) bar.removeAttribute("value");
      else bar.value = share;
      if (!row.isConnected) byId("busy").append(row);
    }
  } catch (error) {
    if (cancelled) return null;
    throw error;
  } finally {
    row.remove();
    if (running.get(lane) === cancel) running.delete(lane);
  }
}

addEventListener("pagehide", stopAll);
