"""What the page calls the things that a message may name."""

from pillarwise.wording import Interface

LABELS = {
    "target_p_failure": "Target P(failure)",
    "target_fos": "Target FoS",
    "budget": "Budget",
    "min_fos": "Least FoS",
    "max_span": "Widest span",
    "access": "Way in",
    "allow_slender": "Allow slender pillars",
    "no_scenarios": "Today alone",
    "length_to_width": "Length over width",
    "panel_width": "Panel width",
    "panel_length": "Panel length",
}
"""The fields of the forms that are options of a command elsewhere."""

_OPTIONS = {
    "sheet": "“Sheet”, on the Input screen",
    "properties": "“Add files”",
    "cascades": "the command line",
}
_SCREENS = {
    "columns": "Input",
    "layers": "Input",
    "conditions": "Inspections",
    "scenario": "Scenarios",
}


class Page(Interface):
    def option(self, name: str) -> str:
        return _OPTIONS.get(name) or f"“{LABELS.get(name, name)}”"

    def setting(self, section: str, key: str = "") -> str:
        if "layers" in key:
            return "under “Layers”, on the Input screen"
        of_reading = key in ("unit", "crs", "decimal") or "elevation" in key
        screen = "Input" if of_reading or section == "defaults" else _SCREENS.get(section, "Site")
        named = f"as “{key.replace('_', ' ')}” " if key else ""
        return f"{named}on the {screen} screen"
