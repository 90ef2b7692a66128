"""What a site decides: defaults, the meaning of odd columns, and the rules of the rating."""

import datetime
import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from pillarwise.rock.arrays import Floats, Indices
from pillarwise.rock.probability import MODEL_SD

RISKS = ("low", "moderate", "high", "critical")
LOW, MODERATE, HIGH, CRITICAL = range(len(RISKS))


@dataclass(frozen=True)
class Reading:
    """How to read a table where the file alone does not say. `conditions` maps words to states."""

    columns: Mapping[str, str] = field(default_factory=dict)
    sheet: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    conditions: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class PlanRules:
    """How to read a plan, and to load its pillars. Layers are named with commas between them.

    `layers` says what single layers hold, by their names in lower case.
    """

    unit: str | None = None
    crs: str | None = None
    pillar_layers: str | None = None
    boundary_layers: str | None = None
    label_layers: str | None = None
    extracted_layers: str | None = None
    layers: Mapping[str, str] = field(default_factory=dict)
    lowest_elevation: float | None = None
    highest_elevation: float | None = None
    whole_mine: bool = True
    credit_arching: bool = False
    stiffness_ratio: float = 1.0
    shared_error: float = 0.5
    cell: float | None = None


@dataclass(frozen=True)
class Scenario:
    """What may happen to the pillars in the `years` from today. No rate has a default.

    The years are those that were asked for; today is reported too.
    """

    name: str
    years: tuple[float, ...]
    scaling_rate: float = 0.0
    surveyed_scaling: bool = False
    strength_loss_rate: float = 0.0
    flooding_loss: float = 0.0
    flooding_year: float = 0.0
    bench_height: float = 0.0
    bench_year: float = 0.0
    surcharge: float = 0.0
    surcharge_year: float = 0.0


@dataclass(frozen=True)
class Remedies:
    """The measures of a remediation, and their unit costs; `files/settings/sites.py` says what each is."""

    cemented_ucs: float = 5.0
    concrete_ucs: float = 20.0
    confinement: float = 0.3
    highest_fill: float = 0.9
    repose: float = 35.0
    loose_cost: float | None = None
    cemented_cost: float | None = None
    concrete_cost: float | None = None
    confinement_cost: float | None = None
    wall_cost: float | None = None

    @property
    def priced(self) -> bool:
        return any((self.loose_cost, self.cemented_cost, self.concrete_cost, self.confinement_cost))


@dataclass(frozen=True)
class SiteFormula:
    """Strength is k w^a / h^b, in m and MPa. It has either `k`, or `k_ucs` as a share of the UCS."""

    width_exponent: float
    height_exponent: float
    k: float = math.nan
    k_ucs: float = math.nan


@dataclass(frozen=True)
class Site:
    """`risk_limits` are the p_failure from which risk is moderate, high and critical.

    `inspection` is the months between inspections at each risk. The numbers from `model_sd` to
    `old_inspection` are the assumptions of the safety rules; `files/settings/sites.py` says what each is.
    `site_formulas` are by domain, in lower case; that of "" is for every other domain.
    `typed_defaults` names the defaults that are a project's corrections, and not from the site file.
    """

    name: str = ""
    formula: str = "lunder_pakalnis"
    site_formulas: Mapping[str, SiteFormula] = field(default_factory=dict)
    model_sd: float = MODEL_SD
    reference_gsi: float = 65.0
    band_factor: float = 0.5
    band_sd: float = 0.6
    joint_factor: float = 0.7
    joint_sd: float = 0.45
    structure_sd: float = 0.2
    support_credit: float = 0.5
    wide_room_share: float = 0.5
    roof_strength_share: float = 0.3
    check_sd: float = 0.3
    buckling_sd: float = 0.6
    bulking: float = 0.3
    angle_of_draw: float = 35.0
    residual_none_up_to: float = 3.0
    residual_full_from: float = 5.0
    old_inspection: float = 10.0
    today: datetime.date | None = None
    risk_limits: tuple[float, ...] = (0.01, 0.1, 0.3)
    defaults: Mapping[str, float | str] = field(default_factory=dict)
    reading: Reading = field(default_factory=Reading)
    plan: PlanRules = field(default_factory=PlanRules)
    remedies: Remedies = field(default_factory=Remedies)
    inspection: Mapping[str, float] = field(default_factory=dict)
    scenarios: tuple[Scenario, ...] = ()
    typed_defaults: frozenset[str] = frozenset()

    @property
    def date(self) -> datetime.date:
        """The day that the assessment is for."""
        return self.today or datetime.date.today()

    @property
    def inspection_months(self) -> Floats:
        """The months between inspections at each of the RISKS; NaN where the site sets none."""
        return np.array([self.inspection.get(risk, np.nan) for risk in RISKS], dtype=float)

    def limit_of(self, level: int) -> float:
        """The probability from which risk is at this level: MODERATE, HIGH or CRITICAL."""
        return self.risk_limits[level - 1]

    def levels_of(self, probabilities: Floats) -> Indices:
        """The position in RISKS of each probability."""
        return np.searchsorted(self.risk_limits, probabilities, side="right")
