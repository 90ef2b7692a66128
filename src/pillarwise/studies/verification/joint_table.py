"""Our ratios for one joint, beside NIOSH's factors."""

import pandas as pd

from pillarwise.rock.niosh import DIP_FACTORS, DIPS, RATIOS
from pillarwise.studies.verification.structure import ratio

EXPLANATION = (
    "Strength with one joint over strength without: simulated with the default joint strength, along the "
    "width, and by NIOSH where every pillar is jointed. Ours is far lower where the joint daylights and is "
    "steeper than its friction angle, since the roof may ride with the sliding block. It is higher where the "
    "joint runs into roof and floor, since one plane through the centre then has two toes of rock to break. "
    "A joint elsewhere in the pillar may daylight. The lower of the two governs."
)


def beside_niosh() -> pd.DataFrame:
    table: dict[str, object] = {"joint dip": DIPS}
    for shape in (0.5, 0.8, 1.2):
        joints = [{"joint_dip": dip, "joint_direction": 0} for dip in DIPS.tolist()]
        table[f"ours, w/h {shape}"] = [ratio(joint, width=8 * shape) for joint in joints]
        table[f"NIOSH, w/h {shape}"] = 1 - DIP_FACTORS[:, RATIOS.tolist().index(shape)]
    return pd.DataFrame(table).round(2)
