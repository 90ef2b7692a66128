"""What has changed since an earlier register, and why. Damage carries forward (safety rule 6)."""

import numpy as np
import pandas as pd

from pillarwise.assessment.addendum import Addendum
from pillarwise.assessment.inventory import Inventory, name_rows
from pillarwise.assessment.register import REMOVED
from pillarwise.assessment.site import RISKS
from pillarwise.rock.arrays import Flags, Words
from pillarwise.rock.quantities import DAMAGED, STRUCTURE
from pillarwise.wording import agreeing, listed, those_that_apply

NUMBERS = (
    *("width", "length", "height", "room_width", "depth", "dip", "ucs", "gsi", "ldf"),
    *STRUCTURE,
    *("stress", "strength", "model_sd"),
)
WORDS = ("observed", "weak_band", "method")
"""With `id`, `risk`, `fos` and `flags`, what is read of an earlier register."""
_NOTICEABLE = 0.02  # of the FoS


def carry_damage(inventory: Inventory, earlier: pd.DataFrame) -> None:
    """Give a pillar that was not inspected this time the damage that the earlier register has."""
    name_rows(inventory)
    damaged = earlier[earlier["observed"].isin(DAMAGED)].drop_duplicates("id").set_index("id")
    before = damaged["observed"].reindex(inventory.words["id"]).to_numpy(object)
    carried = pd.notna(before) & ~inventory.given("observed")
    inventory.words["observed"][carried] = before[carried]
    inventory.carried = np.flatnonzero(carried).tolist()


def changes_addendum(now: pd.DataFrame, earlier: pd.DataFrame) -> Addendum:
    """A table of each change of risk or observation and each fall in FoS, with its likely causes.

    `now` and `earlier` have every row of their register.
    """
    old, new = (rows.drop_duplicates("id").set_index("id") for rows in (earlier, now))
    was_rated, is_rated = (rows.index[rows["risk"].isin(RISKS)] for rows in (old, new))
    both = is_rated.intersection(was_rated, sort=False)
    before, after = old.loc[both], new.loc[both]
    rise = (after["risk"].map(RISKS.index) - before["risk"].map(RISKS.index)).to_numpy(int)
    weaker = (after["fos"] < (1 - _NOTICEABLE) * before["fos"]).to_numpy()
    worse = (rise > 0) | weaker
    differs = worse | (rise < 0) | (_words(before, "observed") != _words(after, "observed"))
    gone = was_rated.difference(is_rated).difference(new.index[new["risk"] == REMOVED])
    added = new.loc[is_rated.difference(was_rated)]
    worse_first = np.argsort(~worse[differs], kind="stable")
    parts = [
        _changed(before[differs], after[differs]).iloc[worse_first],
        _gone(old.loc[gone], still_listed=gone.isin(new.index)),
        added.loc[added["risk"] != "low", ["risk", "fos"]].assign(why="It was not rated before."),
    ]
    table = pd.concat(parts).rename_axis("id").reset_index()
    text = (
        f"Against the earlier register, {worse.sum():,} of {len(both):,} pillars are worse and "
        f"{((rise < 0) & ~worse).sum():,} are at a lower risk; {len(gone):,} are no longer rated, "
        f"and {len(added):,} are new."
    )
    carried = after.index[["damage_carried" in flags for flags in after["flags"]]].tolist()
    uninspected = (
        f"{listed(carried)} {agreeing(len(carried), 'was', 'were')} not inspected this time, so the "
        "damage in the earlier register stands."
    )
    was_failed = _words(before, "observed") == "failed"
    revived = both[was_failed & (_words(after, "observed") != "failed")].tolist()
    unfailed = (
        f"A failed pillar does not mend, but {listed(revived)} had failed. Check the inspection."
    )
    return Addendum(
        tables={"changes": table},
        warnings=those_that_apply((len(table), text), (carried, uninspected), (revived, unfailed)),
        basis=those_that_apply((not len(table), text)),
    )


def _changed(before: pd.DataFrame, after: pd.DataFrame) -> pd.DataFrame:
    columns = {
        "risk_before": before["risk"],
        "risk": after["risk"],
        "fos_before": before["fos"],
        "fos": after["fos"],
        "why": _causes(before, after),
    }
    return pd.DataFrame(columns)


def _gone(before: pd.DataFrame, still_listed: Flags) -> pd.DataFrame:
    causes = np.where(
        still_listed, "It can no longer be assessed.", "It is missing from the input."
    )
    why = [
        f"{cause} It was observed as {seen}." if seen in DAMAGED else str(cause)
        for cause, seen in zip(causes, before["observed"], strict=True)
    ]
    columns = {"risk_before": before["risk"], "risk": "unknown", "fos_before": before["fos"]}
    return pd.DataFrame(columns).assign(why=why)


def _words(rows: pd.DataFrame, name: str) -> Words:
    if name not in rows:
        return np.full(len(rows), "none", dtype=object)
    return rows[name].astype(object).fillna("").replace("", "none").to_numpy()


def _causes(before: pd.DataFrame, after: pd.DataFrame) -> list[str]:
    """For each pillar, the inputs that differ and the flags that are new, in words."""
    causes: list[list[str]] = [[] for _ in range(len(after))]
    for name in NUMBERS:
        old, new = (rows.reindex(columns=[name])[name].to_numpy(float) for rows in (before, after))
        for i in np.flatnonzero(~np.isclose(old, new, rtol=1e-3, equal_nan=True)).tolist():
            shown = ("none" if np.isnan(value) else f"{value:.4g}" for value in (old[i], new[i]))
            causes[i].append(f"{name} {' to '.join(shown)}")
    for name in WORDS:
        old, new = _words(before, name), _words(after, name)
        for i in np.flatnonzero(old != new).tolist():
            causes[i].append(f"{name} {old[i]} to {new[i]}")
    for found, old_flags, flags in zip(causes, before["flags"], after["flags"], strict=True):
        found += [f"now flagged {flag}" for flag in flags if flag not in old_flags.split()]
    return [
        "; ".join(found) or "the same inputs, under other limits, scatter or methods"
        for found in causes
    ]
