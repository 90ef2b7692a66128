"""The log of inspections, joined by id to the pillars of an inventory."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date

import numpy as np

from pillarwise.assessment.inventory import Inventory, name_rows
from pillarwise.assessment.log import Entry, Sighting, condition_of, last_day
from pillarwise.assessment.site import Site
from pillarwise.errors import did_you_mean
from pillarwise.files.tables.conditions import mentions_damage, not_a_state, says_unseen, state_of
from pillarwise.files.tables.defects import defects_noted
from pillarwise.files.tables.extracted import EXTRACTED, says_extracted
from pillarwise.files.tables.meanings import Finder
from pillarwise.rock.quantities import DAMAGED, STATES
from pillarwise.rock.quantity import plain_word
from pillarwise.wording import counted, listed

NOTES = "field notes"
"""The register's column for the latest notes."""
_MOST_HINTS = 20  # to find the nearest id takes a pass over all of them
_OTHER_SIZE = re.compile(
    r"\b(height|length|room[ _]width|ucs|gsi|stress)\b[^:;]*: \d", re.IGNORECASE
)


def table_entries(inventory: Inventory, recorded: str) -> dict[int, Entry]:
    """What the table of pillars itself says was seen, by position."""
    name_rows(inventory)
    words = inventory.words
    name = inventory.source.get("properties_file") or inventory.source.get("file", "the table")
    carried = set(inventory.carried)
    gone = set(inventory.extracted)
    return {
        i: Entry(
            pillar=words["id"][i],
            inspected="" if i in gone else words["inspected"][i],
            observed=EXTRACTED if i in gone else words["observed"][i],
            place="an earlier register" if i in carried else f"{name}, row {inventory.rows[i]}",
            recorded=recorded,
            of_table=True,
        )
        for i in sorted({*np.flatnonzero(inventory.given("observed")).tolist(), *gone})
    }


def join_log(
    inventory: Inventory, entries: Sequence[Entry], site: Site, table_recorded: str = ""
) -> dict[int, list[Entry]]:
    """Give each pillar the condition that stands. Returns its measured widths, oldest first.

    What cannot be used, or conflicts, goes to the inventory's `problems`.
    """
    own = table_entries(inventory, table_recorded)
    joining = _Joining(inventory, site, last_day(site))
    surveys = {}
    for i, logged in joining.by_pillar(entries).items():
        earlier = [each for each in logged if each.of_table]
        later = joining.without_corrected([each for each in logged if not each.of_table])
        joining.take_condition(i, [*earlier, *([own[i]] if i in own else []), *later], own.get(i))
        joining.take_faults(i, later)
        joining.take_notes(i, later)
        if measured := joining.widths_of(later):
            surveys[i] = measured
    joining.report([each for each in entries if not each.of_table])
    return surveys


@dataclass
class _Joining:
    """The steps of `join_log`, which change the `inventory`. No date after `last_day` is believed."""

    inventory: Inventory
    site: Site
    last_day: date
    cleared: list[str] = field(default_factory=list)
    _states: dict[str, str | None] = field(default_factory=dict)

    def day(self, entry: Entry) -> date | None:
        return entry.day if entry.day and entry.day <= self.last_day else None

    def state(self, entry: Entry) -> str | None:
        """One of STATES or EXTRACTED; "" for no observation, and None for an unknown word."""
        word = entry.observed
        mapped = self.site.reading.conditions
        if word not in self._states:
            told = mapped.get(plain_word(word))
            is_gone = told == EXTRACTED if told else says_extracted(word)
            self._states[word] = EXTRACTED if is_gone else state_of(word, mapped)
            if told is None and plain_word(word) == "gone":
                self._states[word] = None  # an inspector may mean that it has collapsed
        return self._states[word]

    def by_pillar(self, entries: Sequence[Entry]) -> dict[int, list[Entry]]:
        ids = self.inventory.words["id"].tolist()
        finder = Finder(ids)
        found = defaultdict(list)
        strangers = 0
        for entry in entries:
            rows = finder.rows_of(entry.pillar)
            for i in rows:
                found[i].append(entry)
            damaged = self.state(entry) in DAMAGED
            if not rows and (damaged or not entry.of_table):
                strangers += 1
                by_case = {name.lower(): name for name in ids} if strangers <= _MOST_HINTS else {}
                hint = did_you_mean(entry.pillar, by_case)
                seen = f" It was seen as {self.state(entry)}." if damaged else ""
                self._list(entry, f"No pillar has this id{hint}.{seen}", loses_damage=damaged)
        return found

    def without_corrected(self, entries: Sequence[Entry]) -> list[Entry]:
        """The entries, less any with an unusable date that was later brought in again with a good one."""
        dated = [each for each in entries if self.day(each)]
        return [
            entry
            for entry in entries
            if self.day(entry)
            or not any(
                (each.observed, each.width) == (entry.observed, entry.width)
                and each.was_recorded_after(entry)
                for each in dated
            )
        ]

    def widths_of(self, entries: Sequence[Entry]) -> list[Entry]:
        """The entries with a width: oldest first, and of one day the widest first. Undated ones are last."""
        measured = [
            each if self.day(each) else replace(each, inspected="")
            for each in entries
            if each.width is not None
        ]
        return sorted(measured, key=lambda each: (each.day or date.max, -(each.width or 0)))

    def take_condition(self, i: int, entries: Sequence[Entry], own: Entry | None) -> None:
        inventory = self.inventory
        sightings = []
        for entry in entries:
            state = self.state(entry)
            if state == "stable" and says_unseen(entry.notes):
                self._list(
                    entry, "Its notes say that it was not seen, so its 'stable' is not used."
                )
            elif state in STATES:
                sightings.append(Sighting(entry, state, self.day(entry)))
            if not entry.of_table and not self.day(entry) and (state or entry.width is not None):
                self._list(entry, _undated(entry))
        self._take_extraction(i, entries, sightings)
        condition = condition_of(sightings, self.site.date)
        name = inventory.words["id"][i]
        inventory.problems += [(name, "", f"{text}.") for text in condition.conflicts]
        if condition.clears:
            self.cleared.append(name)
        if (stands := condition.stands) is None:
            return
        inventory.words["observed"][i] = stands.state
        dated = stands.day or stands.entry.of_table
        inventory.words["inspected"][i] = stands.entry.inspected if dated else ""
        if stands.entry is not own and i in inventory.carried:
            inventory.carried.remove(i)
        if stands.entry.of_table and own is None and stands.state in DAMAGED:
            inventory.carried.append(i)

    def _take_extraction(
        self, i: int, entries: Sequence[Entry], sightings: Sequence[Sighting]
    ) -> None:
        """Take the pillar as extracted if any entry says so, since rock that was taken does not come back."""
        gone = next((each for each in entries if self.state(each) == EXTRACTED), None)
        if gone is None or i in self.inventory.extracted:
            return
        self.inventory.extracted.append(i)
        seen_since = any(each.day and each.day > (gone.day or date.max) for each in sightings)
        if gone.of_table or seen_since:
            self._list(gone, "It was extracted, and is taken so, though it is later said to stand.")

    def take_faults(self, i: int, entries: Sequence[Entry]) -> None:
        """A cell that cannot be read costs its pillar's rating, until a later inspection replaces it."""
        for entry in entries:
            if self.state(entry) is None:
                cause = not_a_state(entry.observed)
                rivals = [each for each in entries if self.state(each) in STATES]
            elif entry.fault:
                cause = entry.fault
                rivals = [each for each in entries if each.width is not None and not each.fault]
            else:
                continue
            if not any(self._replaces(rival, entry) for rival in rivals):
                self.inventory.faults[i].append(f"{entry.place}: {cause}")
                self._list(entry, f"{cause[0].upper()}{cause[1:]}.")

    def _replaces(self, rival: Entry, entry: Entry) -> bool:
        """Whether a `rival` replaces an entry: as a later inspection, or a correction of the same one."""
        if (day := self.day(rival)) is None:
            return False
        is_correction = rival.was_recorded_after(entry)
        before = self.day(entry)
        if before is None or before == day:
            return is_correction
        return day > before

    def take_notes(self, i: int, entries: Sequence[Entry]) -> None:
        """Damage is heeded in the notes since a condition was last seen, and a defect in any."""
        if not (noted := [each for each in entries if each.notes]):
            return
        inventory = self.inventory
        seen = [each for each in entries if self.state(each) and not says_unseen(each.notes)]
        last = max((self.day(each) or date.min for each in seen), default=date.min)
        latest = [each.notes for each in noted if (self.day(each) or date.max) >= last]
        if latest:
            if NOTES not in inventory.notes:
                inventory.notes[NOTES] = np.full(len(inventory), "", dtype=object)
            inventory.notes[NOTES][i] = "; ".join(dict.fromkeys(latest))
        undamaged = inventory.words["observed"][i] not in DAMAGED
        if undamaged and mentions_damage(np.array(latest, dtype=object)).any():
            inventory.damage_noted.append(i)
        every = np.array([each.notes for each in noted], dtype=object)
        for kind, said in defects_noted("", every).items():
            if said.any():
                inventory.defects_noted.setdefault(kind, []).append(i)
        for entry in noted:
            if entry.notes in latest and (size := _OTHER_SIZE.search(entry.notes)):
                self._list(
                    entry, f"Its {size[1].lower()} is not used: put it in the table of pillars."
                )

    def report(self, entries: Sequence[Entry]) -> None:
        inventory = self.inventory
        for name in ("observed", "inspected"):
            inventory.headings.setdefault(name, name)
        if days := sorted({day for each in entries if (day := self.day(each))}):
            span = str(days[0]) if len(days) == 1 else f"{days[0]} to {days[-1]}"
            inventory.understood.append(f"{counted(len(entries), 'inspection')}, dated {span}")
        if self.cleared:
            inventory.warnings.append(
                f"Damage with no date is taken as cleared by a dated inspection, in {listed(self.cleared)}. "
                "If the damage is the later, give it a date."
            )

    def _list(self, entry: Entry, problem: str, loses_damage: bool = False) -> None:
        self.inventory.problems.append((entry.pillar, entry.place, problem))
        if loses_damage:
            self.inventory.unplaced_damage.append(entry.pillar or entry.place)


def _undated(entry: Entry) -> str:
    if not entry.inspected:
        cause = "It has no date"
    elif entry.day:
        cause = f"Its date, {entry.inspected}, is yet to come"
    else:
        cause = f"Its date, '{entry.inspected}', is unclear; write it as 2024-06-30"
    return f"{cause}. Only damage, or a lesser width, counts all the same."
