"""What one simulation assumes, in words (safety rule 11)."""

from pillarwise.rock.structure import SKEW_RIB_LENGTH
from pillarwise.simulation import materials
from pillarwise.simulation.basis import BY_RULE, YIELD_IS_NO_PROBABILITY
from pillarwise.simulation.case import Case, Layer, Planes
from pillarwise.simulation.loading import DROP, STRAIN_LIMIT
from pillarwise.simulation.model import lets_roof_ride, symmetry_of
from pillarwise.simulation.rig import MOVEMENT_SHARE
from pillarwise.simulation.strata import THINNEST_BAND
from pillarwise.wording import listed, those_that_apply


def assumptions(case: Case) -> list[str]:
    unchecked = those_that_apply(
        (not case.joint, "joints"),
        (not case.band, "weak bands"),
        (True, "time"),
        (True, "roof spans"),
        (True, "crown pillars"),
        (case.boundaries.host == "elastic" and not case.floor, "floor punching"),
        (True, "buckling"),
        (True, "rockburst"),
    )
    return [
        _setting(case),
        *_structure(case),
        *_support(case),
        _strength(case),
        *those_that_apply((case.rock.ucs and case.rock.gsi, BY_RULE)),
        YIELD_IS_NO_PROBABILITY,
        f"Not checked: {listed(unchecked, len(unchecked))}.",
        "No random numbers are drawn, so there is no seed.",
    ]


def _setting(case: Case) -> str:
    boundaries = case.boundaries
    bonded = f"bonded to {boundaries.host} roof and floor"
    if case.stages.test == "platen":
        contact = "is bonded to" if boundaries.platens == "rough" else "slides freely on"
        text = f"The pillar {contact} rigid platens."
    elif boundaries.window is not None:
        text = (
            f"The pillar is as drawn, turned so that its width is across, and {bonded}. Its neighbours are "
            "elastic. Its load is the one that assess gives it."
        )
    elif case.geometry.outline is not None:
        text = (
            f"The pillar is as drawn, turned so that its width is across, and {bonded}. Its neighbours are "
            "taken to be just like it. Its load is the one that assess gives it."
        )
    else:
        text = f"The pillar is one of an endless regular layout, {bonded}."
    if boundaries.platens == "rough" and lets_roof_ride(case):
        text += " Nothing else stops what bears on it from riding sideways."
    return text


def _strength(case: Case) -> str:
    if case.stages.closure:
        return "Strength is the highest load up to the given closure."
    limit = max(STRAIN_LIMIT, case.rock.critical_strain or 0)
    text = (
        f"Strength is the highest load before it falls by {DROP:.0%} or the mean plastic strain "
        f"reaches {limit:.1%}"
    )
    if case.has_structure:
        text += f", or it slips or is squeezed by {limit / MOVEMENT_SHARE:.0%} of its height"
    return f"{text}."


def _strong(part: Planes | Layer) -> str:
    return f"friction {part.friction:g} degrees and cohesion {part.cohesion:g} MPa"


def _lying(planes: Planes) -> str:
    return (
        f"dips {planes.dip:g} degrees, towards {planes.direction:g} from the axis of the width, with "
        f"{_strong(planes)}, and no tension or dilation."
    )


def _structure(case: Case) -> list[str]:
    texts = []
    if shear_share := case.stages.shear_share:
        texts.append(
            f"The seam dips along the width. Its shear is {abs(shear_share):.2f} of the load across it."
        )
    if case.joint:
        texts.append(
            f"One joint passes through its centre, and on through roof and floor. It {_lying(case.joint)}"
        )
    if case.fabric:
        texts.append(f"Its fabric {_lying(case.fabric)}")
    if case.joint and case.fabric:
        texts.append(
            "It is also tried parting along its fabric in place of the joint, and the weaker is shown."
        )
    if case.geometry.shape == "rib" and not symmetry_of(case, materials.materials_of(case))[1]:
        texts.append(
            f"That crosses the rib aslant, so a stretch of {SKEW_RIB_LENGTH:g} widths is taken alone."
        )
    if band := case.band:
        thickness = max(band.thickness, THINNEST_BAND * case.geometry.height)
        texts.append(
            f"A band is taken as {thickness:g} m thick, at {band.level:.0%} of the height, with "
            f"{_strong(band)}, and {materials.BAND_STIFFNESS:.0%} of the rock's modulus."
        )
    if floor := case.floor:
        texts.append(
            f"The floor is weak for {floor.thickness:g} m, with {_strong(floor)}, and "
            f"{materials.FLOOR_STIFFNESS:.0%} of the rock's modulus."
        )
    if case.joint or case.fabric or case.band or case.floor:
        texts.append(
            "Of those, a strength that was not given is a cautious assumption, and a direction or "
            "level the worst."
        )
    return texts


def _support(case: Case) -> list[str]:
    texts = []
    if fill := case.fill:
        kind = f"Fill of {fill.ucs:g} MPa" if fill.ucs else "Loose fill"
        texts.append(
            f"{kind} stands {fill.height:g} m high, and bears none of the roof. It is placed "
            f"unstressed once the pillar carries {fill.stress:.1f} MPa, so it cannot save one that "
            f"fails sooner. Its modulus is taken as {materials.FILL_MODULUS_RATIO:g} times its "
            "strength."
        )
    if confinement := case.stages.confinement:
        texts.append(f"A pressure of {confinement:g} MPa acts on all the walls, from the start.")
    return texts
