"""Every quantity, declared once. Columns, TOML keys, flags and the glossary all come from here."""

from collections.abc import Iterable, Mapping
from typing import Any

from pillarwise.errors import InputError, did_you_mean
from pillarwise.rock.quantity import Quantity as Q

STATES = ("stable", "unstable", "failed")
DAMAGED = STATES[1:]
STOPE_KINDS = ("stope_rib", "sill", "crown")
"""The kinds of pillar in a steep orebody."""

_YES = ("y", "true", "1", "x")
_NO = ("n", "false", "0", "none")

# fmt: off
_PILLAR = [
    Q("width", "Least width of the pillar", "m", 0.1, 500,
      ("w", "wp", "a1", "least width", "minimum width", "min width")),
    Q("length", "Length in plan; a square pillar if absent", "m", 0.1, 10_000, ("l", "lp")),
    Q("height", "Height normal to the seam, benching included", "m", 0.1, 200,
      ("h", "hp", "ht", "a2", "mining height")),
    Q("width_to_height", "Width over height; may stand for width", "", 0.02, 100,
      ("w/h", "w/h ratio", "wh", "wh ratio", "a3", "width/height", "width/height ratio",
       "width to height ratio", "ratio of pillar width to pillar height")),
    Q("shape", "Plan shape; a rib is endless", kind="choice",
      words={"square": ("sq",), "rectangular": ("rectangle", "rect"), "rib": ("strip",)}),
    Q("room_width", "Width of the rooms between pillars", "m", 0.1, 500,
      ("b", "room", "room span", "span", "stope span", "bord", "bord width", "opening width",
       "entry width")),
    Q("extraction", "Share of the plan area that is mined; may stand for room_width", "fraction",
      0.01, 0.995, ("extraction ratio", "extraction rate")),
    Q("depth", "Depth below surface", "m", 0.5, 5000,
      ("cover", "depth of cover", "cover depth", "overburden", "overburden depth",
       "overburden thickness", "mining depth", "burial depth", "depth below surface")),
    Q("density", "Density of the overburden", "kg/m3", 1000, 8000,
      ("rho", "ρ", "unit weight", "gamma", "γ", "rock density", "overburden density"),
      default=2700.0),
    Q("dip", "Dip of the seam", "degrees", 0, 90, ("seam dip", "dip angle", "inclination"),
      default=0.0),
    Q("stress_ratio", "Horizontal over vertical virgin stress; if absent, 1 for a flat seam and "
                      "the worst of 0.5 to 2 for a dipping one", "", 0.1, 6, ("k", "k0", "k ratio")),
    Q("stress", "Mean pillar stress; if absent it comes from depth and the rooms", "MPa",
      0.01, 2000,
      ("a5", "σp", "sigma p", "ps", "aps", "average pillar stress", "mean pillar stress",
       "average stress", "avg pillar stress", "mean stress")),
    Q("ucs", "Uniaxial compressive strength of intact core", "MPa", 1, 600,
      ("a4", "σc", "σci", "sigma c", "sigma ci", "sigci", "intact ucs", "rock ucs",
       "uniaxial compressive strength", "unconfined compressive strength")),
    Q("gsi", "Geological Strength Index", "", 5, 100, ("geological strength index",)),
    Q("mi", "Hoek-Brown constant of the intact rock", "", 2, 50, default=15.0),
    Q("disturbance", "Hoek-Brown blast damage factor, applied to the whole pillar", "", 0, 1,
      ("disturbance factor", "damage factor"), default=0.0),
]

_FROM_WIDTH = "from the axis of the width, which points down a dipping seam; the worst if absent"
_STRUCTURE = [
    Q("joint_dip", "Dip from the horizontal of a large joint through the pillar's centre",
      "degrees", 0, 90, ("discontinuity dip", "dip of joints", "joints dip", "joint dip angle",
                          "joint set dip", "fault dip")),
    Q("joints_per_pillar", "Large joints in a pillar, on average; 1 if absent beside joint_dip", "",
      0, 100, ("discontinuities per pillar", "number of joints", "joint count")),
    Q("joint_direction", f"Its dip direction, {_FROM_WIDTH}", "degrees", -360, 360),
    Q("joint_friction", "Friction angle of the joint", "degrees", 0, 75,
      ("joint friction angle", "joint phi")),
    Q("joint_cohesion", "Cohesion of the joint", "MPa", 0, 300),
    Q("fabric_dip", "Dip from the horizontal of bedding or foliation all through the rock",
      "degrees", 0, 90, ("foliation dip",)),
    Q("fabric_direction", f"Its dip direction, {_FROM_WIDTH}", "degrees", -360, 360),
    Q("fabric_friction", "Friction angle along the fabric", "degrees", 0, 75,
      ("fabric friction angle", "foliation friction", "foliation friction angle")),
    Q("fabric_cohesion", "Cohesion along the fabric", "MPa", 0, 300, ("foliation cohesion",)),
    Q("band_thickness", "Thickness of a weak band along the seam; 0 for none", "m", 0, 200,
      ("weak band thickness", "clay band thickness", "parting thickness")),
    Q("band_level", "Level of its middle, as a share of the height; the worst if absent",
      "fraction", 0, 1, ("weak band level",)),
    Q("band_friction", "Friction angle of the band", "degrees", 0, 75,
      ("band friction angle", "weak band friction", "band phi")),
    Q("band_cohesion", "Cohesion of the band", "MPa", 0, 300, ("weak band cohesion",)),
    Q("floor_thickness", "Thickness of a weak floor that lies on sound rock; 0 for none", "m", 0,
      200, ("weak floor thickness",)),
    Q("floor_friction", "Friction angle of that floor", "degrees", 0, 75,
      ("floor friction angle", "floor phi")),
    Q("floor_cohesion", "Cohesion of that floor", "MPa", 0, 300),
    Q("fill_height", "Height of the fill all round the pillar; 0 for none", "m", 0, 200,
      ("backfill height",)),
    Q("fill_ucs", "Strength of that fill; it is loose if this is 0 or absent", "MPa", 0, 50,
      ("backfill ucs", "fill strength", "backfill strength")),
    Q("confinement", "Pressure on all the walls from bolts or straps", "MPa", 0, 50,
      ("support pressure", "strap pressure", "bolt pressure")),
]

_ROOF = [
    Q("roof_bed", "Thickness of the lowest bed of the roof", "m", 0.01, 200,
      ("roof bed thickness", "roof beam thickness", "roof beam", "immediate roof thickness")),
    Q("roof_modulus", "Young's modulus of that bed as a rock mass", "MPa", 100, 200_000,
      ("roof mass modulus", "roof youngs modulus", "roof e")),
    Q("roof_ucs", "UCS of its intact core", "MPa", 1, 600, ("roof rock ucs", "ucs roof")),
]

_INVENTORY = [
    Q("id", "Name of the pillar; the row number if absent", kind="text",
      aliases=("pillar", "pillar no", "pillar number", "pillar name", "name", "samples", "sample",
               "case", "no", "number")),
    Q("mine", "Name of the mine", kind="text", aliases=("mine name",)),
    Q("domain", "Geotechnical domain", kind="text", aliases=("geotechnical domain",)),
    Q("panel", "Panel or district, which gets a chance of collapse of its own", kind="text",
      aliases=("panel name", "panel no", "district")),
    Q("kind", "What the pillar is for; room if absent", kind="choice", aliases=("kind of pillar",),
      words={"room": ("pillar", "room and pillar", "room pillar", "panel"),
             "barrier": ("barrier pillar",),
             "stope_rib": ("stope rib", "stope-rib", "stope rib pillar"),
             "sill": ("sill pillar",),
             "crown": ("crown pillar", "surface crown", "surface crown pillar")}),
    Q("x", "Position in plan", "m", -1e8, 1e8, ("easting",)),
    Q("y", "Position in plan", "m", -1e8, 1e8, ("northing",)),
    Q("elevation", "Level of the floor, from which a terrain gives the depth", "m", -1e5, 1e5,
      ("z", "rl", "floor elevation", "floor rl", "floor level")),
    Q("least_cover", "Least thickness of rock over its rooms, where that is under the depth", "m",
      0.1, 5000, ("rock cover", "minimum cover", "min cover")),
    Q("rmr", "Rock Mass Rating of 1989; stands for gsi where that is absent", "", 1, 100,
      ("rmr89", "rock mass rating")),
    Q("q", "Barton's Q, best without water and stress; likewise", "", 0.001, 2200,
      ("q value", "q prime", "q index", "barton q", "ngi q")),
    Q("ldf", "NIOSH's large-discontinuity factor, 1 without joints", "", 0.01, 1,
      ("large discontinuity factor",)),
    Q("weak_band", "Whether a weak band or parting crosses the pillar", kind="choice",
      aliases=("weak bands", "weak layer", "weak parting", "clay band", "clay parting"),
      words={"yes": (*_YES, "present"), "no": _NO}),
    Q("observed", "State seen on inspection", kind="choice",
      aliases=("observed state", "observed condition", "observed stability", "stability level"),
      words={"stable": (), "unstable": ("instable",), "failed": ("failure", "collapsed")}),
    Q("inspected", "Date on which that was seen, as 2024-06-30 or 2024", kind="text",
      aliases=("inspection date", "date inspected", "date of inspection", "inspected on",
               "last inspected", "last inspection", "last inspection date")),
    Q("consequence", "Weight of a failure, for ranking", "", 1e-9, 1e12),
    Q("grade", "Value in a tonne of the pillar, in any unit, for recovery", "", 0, 1e9,
      ("ore grade", "grade g/t", "grade gpt", "grade ppm", "grade oz/t")),
    Q("keep", "Whether the pillar must stay, in a recovery", kind="choice",
      aliases=("stay", "must stay", "to stay", "retain", "protected", "permanent", "do not mine"),
      words={"yes": (*_YES, "keep", "stay"), "no": _NO}),
    Q("treated", "Whether its fill or confinement came after it was observed", kind="choice",
      words={"yes": _YES, "no": _NO}),
    Q("residual_stress",
      "Mean stress that the pillar still carries once failed; by its w/h if absent", "MPa",
      0, 2000, ("residual load", "residual strength")),
    Q("surveyed", "Date of the survey that gave width, as 2024-06-30 or 2024", kind="text",
      aliases=("survey date",)),
    Q("earlier_width", "Width at an earlier survey", "m", 0.1, 500, ("previous width",)),
    Q("earlier_surveyed", "Date of that survey", kind="text",
      aliases=("earlier survey date", "previous survey date")),
]

_MODEL = [
    Q("test", "Loading: mine the rooms, compress to failure, or compress between rigid platens",
      kind="choice", words={"excavate": (), "compress": (), "platen": ()}, default="excavate"),
    Q("platens", "In the platen test: bonded to the sample, or letting it slide", kind="choice",
      words={"rough": (), "smooth": ()}, default="rough"),
    Q("fill_stress", "Pillar stress when the fill is placed; its load if absent, or 0 without one",
      "MPa", 0, 2000),
    Q("zones", "Zones over the full height, rounded up to even", "", 2, 512, kind="whole",
      default=12),
    Q("closure", "Final closure of a loading test; if absent it stops just past the peak", "m",
      1e-6, 20),
    Q("modulus", "Young's modulus of the rock mass", "MPa", 100, 200_000),
    Q("poisson", "Poisson's ratio", "", 0, 0.45, default=0.25),
    Q("cohesion", "Peak cohesion, in place of ucs and gsi", "MPa", 0.001, 300),
    Q("friction", "Peak friction angle", "degrees", 0, 75),
    Q("dilation", "Dilation angle", "degrees", 0, 60),
    Q("tension", "Tensile strength, capped at the apex; 0 if absent beside cohesion", "MPa",
      0, 1e6),
    Q("residual_cohesion", "Cohesion at critical_strain", "MPa", 0, 300),
    Q("residual_friction", "Final friction angle; above the peak one for brittle rock", "degrees",
      0, 75),
    Q("residual_tension", "Tensile strength at critical_strain", "MPa", 0, 1e6),
    Q("softening_onset", "Plastic strain at which softening starts", "fraction", 0, 1,
      default=0.0),
    Q("critical_strain", "Plastic strain at which softening ends", "fraction", 1e-6, 1),
    Q("friction_strain", "Plastic strain at which friction is final; critical_strain if absent",
      "fraction", 1e-6, 1),
    Q("tensile_strain", "Plastic extension at which cracked rock has no tension left", "fraction",
      1e-9, 1),
    Q("host", "Roof and floor", kind="choice", words={"elastic": (), "yielding": ()},
      default="elastic"),
    Q("host_ucs", "UCS of roof and floor, if not the pillar's", "MPa", 1, 600),
    Q("host_gsi", "GSI of roof and floor, if not the pillar's", "", 5, 100),
    Q("host_modulus", "Modulus of roof and floor, if not the pillar's", "MPa", 100, 200_000),
    Q("host_thickness", "Thickness of roof and of floor in the model", "m", 0.1, 2000),
    Q("host_zones", "Zones through host_thickness", "", 1, 512, kind="whole"),
    Q("width_zones", "Zones across the full width, for an even mesh in place of the graded one", "",
      2, 2048, kind="whole"),
    Q("initial_stress_x", "Stress across the width before mining", "MPa", 0, 500),
    Q("initial_stress_y", "Stress along the length before mining", "MPa", 0, 500),
    Q("initial_stress_z", "Vertical stress before mining", "MPa", 0, 500),
    Q("load_step", "Multiplier on the load step, to show that it does not matter", "", 0.05, 4,
      default=1.0),
    Q("tolerance", "Multiplier on the tolerance of equilibrium, likewise", "", 0.05, 4,
      default=1.0),
    Q("damping", "Multiplier on how soon a stalled relaxation is damped, likewise", "", 0.25, 4,
      default=1.0),
    Q("max_steps", "Iterations after which a solve gives up", "", 1, 1e9, kind="whole",
      default=2_000_000),
]
# fmt: on

STRUCTURE = tuple(q.name for q in _STRUCTURE)
"""What describes a pillar's joint, fabric, band, floor and support."""

ROOF = tuple(q.name for q in _ROOF)

SCATTERED = (
    "ucs", "stress", "width", "height", "gsi", "depth", "density", "room_width", "extraction",
    "length", "width_to_height", "ldf", "dip", "stress_ratio", "mi", "disturbance",
)  # fmt: skip
"""Quantities that may have a standard deviation, in a column named like `ucs_sd`."""

COLUMNS = {q.name: q for q in _INVENTORY + _PILLAR + _STRUCTURE + _ROOF}
COLUMNS |= {
    f"{q.name}_sd": Q(f"{q.name}_sd", f"Standard deviation of {q.name}", q.unit, 0, q.high - q.low)
    for q in map(COLUMNS.__getitem__, SCATTERED)
}
"""What a table of pillars may hold."""

CASE_KEYS = {q.name: q for q in _PILLAR + _STRUCTURE + _MODEL}
"""What a case file, and so the flags of `simulate`, may hold."""


_DESIGNED = (
    "height", "room_width", "width", "depth", "ucs", "shape", "length", "kind", "domain",
    "gsi", "rmr", "q", "mi", "disturbance", "density", "dip", "stress_ratio", "least_cover",
    "ldf", "weak_band", *STRUCTURE, *ROOF,
)  # fmt: skip
DESIGN_KEYS = {name: COLUMNS[name] for name in _DESIGNED}
DESIGN_KEYS |= {f"{name}_sd": COLUMNS[f"{name}_sd"] for name in _DESIGNED if name in SCATTERED}
"""The flags of `design`."""


def checked(values: Mapping[str, Any], known: Mapping[str, Q]) -> dict[str, Any]:
    """Check keys and values against their declarations, and report every fault at once."""
    plain = {}
    faults = []
    for key, value in values.items():
        name = plain_key(key)
        if value is None and name in known:
            continue
        try:
            require_known(name, known)
            if name in plain:
                raise InputError(f"{name} is given twice")
            plain[name] = known[name].check(value)
        except InputError as error:
            faults.append(str(error))
    if faults:
        raise InputError("\n".join(faults))
    return plain


def plain_key(key: str) -> str:
    """A TOML key as declared: `Room-Width` is `room_width`."""
    return key.strip().casefold().replace("-", "_").replace(" ", "_")


def require_known(key: str, known: Iterable[str], what: str = "key") -> None:
    if key not in known:
        raise InputError(f"unknown {what} {key!r}{did_you_mean(key, known)}")
