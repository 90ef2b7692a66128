"""From an inventory, as a reader leaves it, to a Mine."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pillarwise.assessment.anchors import anchor_columns, unused_formulas
from pillarwise.assessment.inventory import Inventory, complete, require
from pillarwise.assessment.mine import Account, Mine
from pillarwise.assessment.pillars import Pillars
from pillarwise.assessment.site import Site
from pillarwise.assessment.unknowns import domain_gsi, stated_gsi
from pillarwise.errors import InputError
from pillarwise.rock.arrays import Flags, Floats, Indices, Words, filled
from pillarwise.rock.hoek_brown import gsi_from_q, gsi_from_rmr
from pillarwise.rock.quantities import COLUMNS
from pillarwise.threads import waited_for
from pillarwise.wording import counted, listed

if TYPE_CHECKING:
    from pillarwise.assessment.placement import Placement
    from pillarwise.panel.frame import Frame
    from pillarwise.panel.plan import Plan

_RELIEF = 0.1  # of the depth: a greater range of levels makes one depth for all doubtful


@dataclass(frozen=True)
class Drawn:
    """A plan in metres, whose outlines are an inventory's first rows, and the way back to the drawing.

    `levels` are the outlines' elevations [m], or NaN.
    """

    plan: "Plan"
    frame: "Frame"
    levels: Floats


def mine_of(inventory: Inventory, site: Site, drawn: Drawn | None = None) -> Mine:
    """Complete and check an inventory, and place its pillars. This changes the inventory."""
    measured_gsi = stated_gsi(inventory.numbers)  # before any default fills it in
    if drawn is None:
        complete(inventory, site)
    else:
        _complete_drawn(inventory, site, drawn)
    pillars = _without_flattering_defaults(_as_pillars(inventory, site), measured_gsi)
    inventory.warnings += unused_formulas(pillars.words["domain"], site)

    unsized = np.isnan(pillars.layout.width + pillars.layout.height)
    placements = _placements(inventory, replace(pillars, incomplete=unsized), site, drawn)
    mine = Mine(pillars, site, placements)

    # What a row needs turns on whether it is on a plan, so gaps are looked for last.
    faulty = inventory.at_fault
    require(inventory, site, mine.placed)
    pillars = replace(pillars, faulty=faulty, incomplete=inventory.at_fault & ~faulty)
    if pillars.removed.any():
        inventory.warnings.append(_extracted_in_words(pillars, mine.placed))
    return replace(mine, pillars=pillars, account=_account_of(inventory))


def lone_pillars(count: int, values: Mapping[str, Any], site: Site) -> Mine:
    """Pillars that have nothing to do with each other, from checked values. Any fault is an error."""
    mine = mine_of(Inventory.of(count, values), site)
    if mine.account.faults:
        causes = next(iter(mine.account.faults.values()))
        place = causes.partition("column ")[0] + "column "  # there is no table to point into
        raise InputError(causes.replace(place, ""))
    apart = np.arange(count)
    return replace(mine, pillars=replace(mine.pillars, mines=apart, domains=apart))


def _complete_drawn(inventory: Inventory, site: Site, drawn: Drawn) -> None:
    """Complete an inventory whose pillars take their sizes and positions from outlines."""
    _take_sizes(inventory, drawn.plan)
    # An outline has a shape of its own, which no default can contradict.
    defaults = {name: value for name, value in site.defaults.items() if name != "shape"}
    complete(inventory, replace(site, defaults=defaults))
    depths = inventory.numbers["depth"][: len(drawn.plan)]
    inventory.warnings += _relief_warnings(depths, drawn.levels)


def _account_of(inventory: Inventory) -> Account:
    return Account(
        faults={i: "; ".join(causes) for i, causes in inventory.faults.items()},
        stated=frozenset({*inventory.headings, *inventory.defaults_used}),
        defaults_used=inventory.defaults_used,
        notes=inventory.notes,
        extracted=frozenset(inventory.extracted),
        entities=inventory.entities,
        problems=tuple(dict.fromkeys(inventory.problems)),
        unplaced_damage=tuple(dict.fromkeys(inventory.unplaced_damage)),
        source=inventory.source,
        understood=tuple(inventory.understood),
        warnings=tuple(inventory.warnings),
    )


def _without_flattering_defaults(pillars: Pillars, measured_gsi: Floats) -> Pillars:
    """The pillars, with any default GSI, RMR or Q made blank where their domain is poorer.

    A default for the whole site must not outweigh what was measured (safety rule 5). A blank takes
    the domain's lower quartile later.
    """
    by_default = np.isnan(measured_gsi) & ~np.isnan(stated_gsi(pillars.numbers))
    by_default &= pillars.given("domain")
    if not by_default.any():
        return pillars
    given = pillars.numbers
    quartile = domain_gsi(pillars, measured_gsi)
    as_gsi = {"gsi": given["gsi"], "rmr": gsi_from_rmr(given["rmr"]), "q": gsi_from_q(given["q"])}
    flatters = {name: by_default & (gsi > quartile) for name, gsi in as_gsi.items()}
    return pillars.edited({name: np.where(flatters[name], np.nan, given[name]) for name in as_gsi})


def _extracted_in_words(pillars: Pillars, placed: Flags) -> str:
    text = f"The input says that these are extracted: {listed(pillars.ids[pillars.removed], 20)}."
    if (pillars.removed & ~placed).any():
        text += " Without their places on a plan, their load is not put on their neighbours."
    return text


def _relief_warnings(depths: Floats, levels: Floats) -> list[str]:
    """A warning if the outlines lie at very different levels, yet all have one depth."""
    relief = np.fmax.reduce(levels) - np.fmin.reduce(levels)
    if len(np.unique(depths)) > 1 or not relief > _RELIEF * depths[0]:
        return []
    return [
        f"The pillars span {relief:.0f} m in elevation, yet all have a depth of {depths[0]:g} m. Give "
        "each its own, or a terrain, unless that is the greatest."
    ]


def _as_pillars(inventory: Inventory, site: Site) -> Pillars:
    """The inventory's columns, made read-only, with its mines and domains numbered."""
    words = dict(inventory.words)
    mines, words["mine"] = _grouped(words["mine"])
    if len(set(words["mine"]) - {""}) == 1:
        mines[:] = 0  # a name that is typed only once is still that of the whole table
    domains, words["domain"] = _grouped(words["domain"])
    _, words["panel"] = _grouped(words["panel"])
    mine_and_domain = mines * (domains.max() + 1) + domains
    return Pillars(
        rows=inventory.rows,
        numbers=inventory.numbers | anchor_columns(words["kind"], words["domain"], site),
        words=words,
        features=inventory.features,
        mines=mines,
        domains=pd.factorize(mine_and_domain, sort=True)[0],
        incomplete=np.zeros(len(inventory), dtype=bool),
        faulty=inventory.at_fault,
        carried=inventory.flags(inventory.carried),
        damage_noted=inventory.flags(inventory.damage_noted),
        defects_noted={
            kind: inventory.flags(rows) for kind, rows in inventory.defects_noted.items()
        },
        removed=inventory.flags(inventory.extracted),
    )


def _grouped(names: Words) -> tuple[Indices, Words]:
    """A number for each name, whatever its case; and the name in its commonest spelling."""
    places, spellings = pd.factorize(names)
    commonest_first = spellings[np.argsort(-np.bincount(places), kind="stable")]
    usual = {name.casefold(): name for name in reversed(commonest_first)}
    respelled = np.array([usual[name.casefold()] for name in spellings], dtype=object)
    return pd.factorize(respelled, sort=True)[0][places], respelled[places]


def _take_sizes(inventory: Inventory, plan: "Plan") -> None:
    """A pillar has the sizes of its outline, unless the table says that it is now smaller."""
    given = inventory.numbers
    rows = np.arange(len(plan))
    stated = given["width"][rows]
    if differ := int((np.abs(stated / plan.widths - 1) > 0.1).sum()):
        inventory.warnings.append(
            f"For {counted(differ, 'pillar')} the width in the table and on the plan differ by over 10 %; "
            "the lesser is used."
        )
    width = np.fmin(stated, plan.widths)
    width_lost = plan.widths - width
    length = filled(given["length"][rows], plan.lengths - width_lost)
    given["width"][rows] = width
    given["length"][rows] = np.minimum(length, plan.lengths)
    given["x"][rows], given["y"][rows] = plan.centres.T
    given["width_to_height"][rows] = np.nan
    inventory.words["shape"][rows] = ""
    from_outline = dict.fromkeys(("width", "length", "x", "y"), "outline")
    inventory.headings = from_outline | inventory.headings
    sliver = inventory.flags(rows[plan.widths < COLUMNS["width"].low])
    inventory.fault(sliver, "width", lambda i: COLUMNS["width"].impossible(plan.widths[i]))


def _placements(
    inventory: Inventory, pillars: Pillars, site: Site, drawn: Drawn | None
) -> "tuple[Placement, ...]":
    """The plans that the pillars stand on: the drawing, or those that their `x` and `y` make."""
    if drawn is not None:
        from pillarwise.assessment.placement import DrawnPlacement

        return (DrawnPlacement.of(np.arange(len(drawn.plan)), drawn.plan, drawn.frame, pillars),)
    if not (site.plan.whole_mine and pillars.positioned.any()):
        return ()
    from pillarwise.assessment.positions import place_by_position

    positions = waited_for(lambda: place_by_position(pillars), "Placing the pillars")
    misplaced = inventory.flags(list(positions.faults))
    inventory.fault(misplaced, "x", positions.faults.__getitem__)
    inventory.warnings += positions.warnings
    return positions.placements
