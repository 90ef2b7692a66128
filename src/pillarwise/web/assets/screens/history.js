// The project's past: its registers, one pillar's history, or what changed between two dates.
import { button, element } from "shared/dom.js";
import { field, grid } from "../fields.js";
import { guarded, tell } from "../messages.js";
import { controls, note, showHtml, whenShown } from "../parts.js";
import { ofProject, on, refreshIfChanged, upToDate } from "../project.js";
import { latestOf, runJob } from "../server.js";

export function historyScreen() {
  const result = element("div", { className: "result" });
  const pillar = field({ name: "pillar", label: "Pillar", help: "Its ratings and inspections" });
  const dates = [
    field({ name: "since", label: "What changed after" }, { type: "date" }),
    field({ name: "until", label: "And up to" }, { type: "date" }),
  ];
  const form = element("form", {}, grid(pillar, dates), controls(element("button", {}, "Show"), button("Issue today's register", guarded(issue))));

  const askHistory = latestOf("history");

  async function showHistory() {
    showHtml(result, "");
    const answer = await askHistory(ofProject(Object.fromEntries(new FormData(form))));
    if (answer) showHtml(result, answer.html);
  }

  async function issue() {
    const issued = (await upToDate()) && (await runJob("issue", "issue", ofProject()));
    if (!issued) return;
    tell("notice", issued.notice);
    await Promise.all([showHistory(), refreshIfChanged()]);
  }

  form.onsubmit = guarded((event) => {
    event.preventDefault();
    tell("error", "");
    return showHistory();
  });
  on("opened", () => form.reset());
  on("saved", () => whenShown(result, showHistory));
  addEventListener("hashchange", () => location.hash.endsWith("/history") && whenShown(result, showHistory));
  addEventListener("history-of", ({ detail: id }) => {
    form.reset();
    pillar.input.value = id;
  });
  return [note("A register is kept here whenever you issue one, or download a report or register that is no what-if."), form, result];
}
