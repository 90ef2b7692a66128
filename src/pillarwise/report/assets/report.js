// The plan and the register of an assessment's report, on the screen. Paper has its own of each.
import { byId } from "shared/dom.js";
import { PlanView } from "shared/plan.js";
import { RegisterView } from "shared/register.js";

const { rows, plan } = JSON.parse(byId("data").textContent);
const map = plan && new PlanView(byId("plan"), { onPick: pick });
const register = new RegisterView(byId("register"), { pageSize: 25, onPick: pick });

function pick(id) {
  const i = rows.id.indexOf(id);
  for (const line of document.querySelectorAll(".chosen-pillar")) line.textContent = `${id}: ${rows.risk[i]}. ${rows.reason[i]}`;
  map?.choose(id);
  register.choose(id);
}

map?.show(plan);
register.show(rows);
