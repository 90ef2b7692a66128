// The ways to colour a plan. Each darkens as things get worse, so that it also reads in grey.
// A colouring has its classes' `names` and `colours`, and `of`, from a pillar's position to its class,
// or to null if the pillar lacks the figure.
const RISKS = ["low", "moderate", "high", "critical"];
const FOS_LIMITS = [1.8, 1.4, 1];
const GAINS = [1.02, 1.1, 1.2, 1.5];
const AMOUNTS = ["#eef3f8", "#bcd3e8", "#8ca6d0", "#7a63ad", "#4b1d78"]; // a load is no danger in itself

function byStress(stresses) {
  const known = stresses.filter((value) => value > 0);
  const least = known.reduce((a, b) => Math.min(a, b), known[0] ?? 0);
  const most = known.reduce((a, b) => Math.max(a, b), least);
  const band = (most - least) / AMOUNTS.length || 1;
  const level = (k) => Number((least + k * band).toPrecision(3));
  return {
    names: AMOUNTS.map((_, k) => `${level(k)} to ${level(k + 1)} MPa`),
    colours: AMOUNTS,
    of: (i) => {
      if (stresses[i] === null) return null;
      return Math.max(0, Math.min(AMOUNTS.length - 1, Math.floor((stresses[i] - least) / band)));
    },
  };
}

/** Those that this plan has the figures for, by name. `step()` gives the cascade's step that is shown. */
export function colouringsOf(plan, step) {
  const colours = RISKS.map((risk) => plan.fills[risk]);
  const found = {
    risk: { title: "risk", names: RISKS, colours, of: (i) => RISKS.indexOf(plan.risk[i]) },
    fos: {
      title: "FoS",
      names: ["FoS over 1.8", "1.4 to 1.8", "1 to 1.4", "under 1"],
      colours,
      of: (i) => FOS_LIMITS.filter((limit) => plan.fos[i] < limit).length,
    },
    stress: { title: "governing stress", ...byStress(plan.stress) },
    cascade: {
      title: "cascade",
      names: ["standing", "fails later", "fails at this step", "has failed"],
      colours,
      of: (i) => {
        if (plan.observed[i] === "failed") return 3;
        return plan.cascade_step[i] ? 2 + Math.sign(step() - plan.cascade_step[i]) : 0;
      },
    },
  };
  if (plan.panel_stress.some((value) => value !== null)) {
    found.panel = { title: "whole-mine stress", ...byStress(plan.panel_stress) };
  }
  if (plan.stress_before) {
    found.moved = {
      title: "load gained",
      names: ["gains under 2 %", "2 to 10 %", "10 to 20 %", "20 to 50 %", "over 50 %"],
      colours: AMOUNTS,
      of: (i) => {
        if (plan.stress_before[i] === null) return null;
        return GAINS.filter((gain) => plan.stress[i] > gain * plan.stress_before[i]).length;
      },
    };
  }
  return found;
}
