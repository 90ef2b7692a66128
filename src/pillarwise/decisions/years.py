"""The times at which a decision must hold: today, and each year of the site's scenarios."""

from dataclasses import dataclass, replace

from pillarwise.assessment.mine import Mine
from pillarwise.assessment.site import Scenario, Site
from pillarwise.decisions.scenarios import Scaling, aged, scaling_of

_EVENTS = {"bench": "bench_height", "flooding": "flooding_loss", "surcharge": "surcharge"}


@dataclass(frozen=True)
class Year:
    """Without a `scenario`, it is today."""

    scenario: Scenario | None = None
    number: float = 0.0

    @property
    def in_words(self) -> str:
        if self.scenario is None:
            return "today"
        return f"in year {self.number:g} of scenario '{self.scenario.name}'"

    def of(self, mine: Mine) -> Mine:
        """The mine as it would then be."""
        if self.scenario is None:
            return mine
        return aged(mine, self.scenario, self.scaling(mine), self.number)

    def scaling(self, mine: Mine) -> Scaling:
        assert self.scenario is not None
        return scaling_of(mine.pillars, self.scenario, mine.site.date)


TODAY = Year()


def every_year(site: Site) -> tuple[Year, ...]:
    return TODAY, *(Year(each, year) for each in _usable(site) for year in each.years)


def last_years(site: Site) -> tuple[Year, ...]:
    """Today, and the last year of each scenario. Nothing in one mends, so that is as a rule its worst."""
    return TODAY, *(Year(each, max(each.years)) for each in _usable(site))


def left_out(site: Site) -> list[str]:
    """What the scenarios speak of, and a design cannot allow for."""
    texts = []
    for scenario in site.scenarios:
        name = f"Scenario '{scenario.name}'"
        last = max(scenario.years)
        if scenario.surveyed_scaling:
            outcome = "it scales at the scaling_rate alone"
            if not scenario.scaling_rate:
                part = "its scaling" if scenario in _usable(site) else "this scenario"
                outcome = f"the design does not allow for {part}. Give it a scaling_rate"
            texts.append(
                f"{name} takes scaling from surveys, and a new pillar has none: {outcome}."
            )
        texts += [
            f"{name} ends in year {last:g}, before its {event}_year: the design does not allow for its "
            f"{size}. Add a later year to its years."
            for event, size in _EVENTS.items()
            if getattr(scenario, size) and getattr(scenario, f"{event}_year") > last
        ]
    return texts


def _usable(site: Site) -> list[Scenario]:
    """Those in which something happens to a pillar that was never surveyed."""
    return [
        scenario
        for scenario in site.scenarios
        if replace(scenario, surveyed_scaling=False) != Scenario(scenario.name, scenario.years)
    ]
