"""What the page calls the things that a message may name."""

from pillarwise.wording import Interface

_READING = "under “How the input was read”"
_OPTIONS = {
    "sheet": f"“Sheet of the workbook”, {_READING}",
    "properties": "“Add a file”",
    "cascades": "the command line",
}


class Page(Interface):
    def option(self, name: str) -> str:
        return _OPTIONS.get(name, name)

    def setting(self, section: str, key: str = "") -> str:
        if section in ("columns", "defaults") or key == "unit":
            return _READING
        return f"{super().setting(section, key)}, opened with “Add a file”"
