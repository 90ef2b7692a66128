"""A project's corrections: keys of a site file that outrank those of the site file itself."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeAlias

from pillarwise.assessment.site import Site
from pillarwise.files.disk import PathLike
from pillarwise.files.settings.documents import toml_document
from pillarwise.files.settings.sites import read_site
from pillarwise.rock.quantities import plain_key

Keys: TypeAlias = Mapping[str, Any]
_SECTIONS_OF_USERS_KEYS = ("columns", "conditions", "layers", "site_formula")


def keys_of(site: PathLike | Keys | None) -> dict[str, Any]:
    """The keys of a site file, each in its declared spelling."""
    with toml_document({} if site is None else site) as document:
        for name, section in document.items():
            if isinstance(section, Mapping) and name not in _SECTIONS_OF_USERS_KEYS:
                document[name] = {plain_key(key): value for key, value in section.items()}
        return document


def merged(keys: Keys, corrections: Keys) -> dict[str, Any]:
    """Sections are merged key by key. The scenarios are replaced as a whole."""
    found = dict(keys)
    for name, value in corrections.items():
        both_sections = isinstance(value, Mapping) and isinstance(found.get(name), Mapping)
        found[name] = {**found[name], **value} if both_sections else value
    return found


def corrected_site(site: PathLike | Keys | None, corrections: Keys) -> Site:
    own = read_site(site)  # so that a fault of the file is put down to it
    if not corrections:
        return own
    corrected = read_site(merged(keys_of(site), corrections))
    return replace(corrected, typed_defaults=frozenset(corrections.get("defaults", ())))


def overruled(keys: Keys, corrections: Keys) -> list[str]:
    """The names of the keys to which a correction gives another value."""
    names = []
    for name, value in corrections.items():
        if isinstance(value, Mapping) and isinstance(keys.get(name), Mapping):
            names += [f"[{name}] {key}" for key in overruled(keys[name], value)]
        elif name in keys and str(keys[name]) != str(value):
            names.append(name)
    return names
