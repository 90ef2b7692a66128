"""Write reference.md from the declarations in the source."""

from pathlib import Path

import click

from pillarwise.cli import main
from pillarwise.files.settings import sites
from pillarwise.files.settings.formulas import FORMULA_KEYS
from pillarwise.files.settings.studies import STUDY_KEYS
from pillarwise.rock.quantities import CASE_KEYS, COLUMNS, SCATTERED


def table(quantities):
    lines = ["| Name | Meaning | Possible | Default | Also spelled |", "|---|---|---|---|---|"]
    for q in quantities.values():
        default = "" if q.default is None else str(q.default).lower()
        lines.append(f"| `{q.name}` | {q.help} | {q.span} | {default} | {', '.join(q.aliases)} |")
    return "\n".join(lines)


def commands(group, prefix=""):
    for name, command in group.commands.items():
        if isinstance(command, click.Group):
            yield from commands(command, f"{name} ")
            continue
        context = click.Context(command)
        usage = " ".join([prefix + name, *command.collect_usage_pieces(context)[1:]])
        options = [
            p
            for p in command.params
            if isinstance(p, click.Option) and p.name not in CASE_KEYS | COLUMNS
        ]
        records = [option.get_help_record(context) for option in options]
        yield f"### `{usage}`\n\n{command.help}\n\n" + "\n".join(
            f"- `{flag}` {text}".rstrip() for flag, text in records
        )


def reference():
    plain = {name: q for name, q in COLUMNS.items() if not name.endswith("_sd")}
    parts = [
        "# Reference",
        "Written by `docs/make_reference.py`. [Files and results](files.md) has formats, output "
        "keys and limits.",
        "## Commands",
        "`simulate` and `design` also take quantities as flags, such as `--room-width 8`. Exit "
        "status: 0 done; 2 unusable input; 3 done, but some rows were not assessed or a solve "
        "gave no answer. `PILLARWISE_THREADS` caps threads and workers.",
        *(text.rstrip() for text in commands(main)),
        "## Columns of a table",
        table(plain),
        f"A column such as `ucs_sd` gives the standard deviation of any of: {', '.join(SCATTERED)}.",
        "## Keys of a case file",
        f"From the columns: {', '.join(name for name in CASE_KEYS if name in COLUMNS)}. Besides those:",
        table({name: q for name, q in CASE_KEYS.items() if name not in COLUMNS}),
        "## Keys of a site file",
        table(sites.SITE_KEYS),
        "`[defaults]` takes columns, for the rows that lack them. `[columns]` maps a heading to a "
        "column, such "
        'as `"Breite" = "width (ft)"`, or to `"ignore"`. `[conditions]` maps a word or a number '
        "that inspections use to stable, unstable, failed, extracted or none. `[layers]` maps a layer "
        "of a plan to pillars, boundary, extracted, labels or ignore.",
        *("### `[site_formula]`", table(FORMULA_KEYS)),
        "`[site_formula.DOMAIN]` takes the same keys, for one domain.",
        *(
            "### `[risk]`",
            table(sites.RISK_KEYS),
            "### `[inspection]`",
            table(sites.INSPECTION_KEYS),
        ),
        *("### `[remediation]`", table(sites.REMEDY_KEYS)),
        *("### `[plan]`", table(sites.PLAN_KEYS), "### `[[scenario]]`", table(sites.SCENARIO_KEYS)),
        "## Keys of a study file",
        table(STUDY_KEYS),
        "`[fixed]` and `[vary]` take the keys of a case file.",
    ]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    Path(__file__).with_name("reference.md").write_text(reference(), "utf-8")
