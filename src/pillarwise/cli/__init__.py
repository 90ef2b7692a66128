"""The `pillarwise` command: parse, call a workflow, render."""

import atexit
import gc
from typing import Any

import click

from pillarwise.cli.assess import assess
from pillarwise.cli.design import design
from pillarwise.cli.learn import explain, predict, train
from pillarwise.cli.records import fieldsheet, history, withdraw
from pillarwise.cli.recover import recover
from pillarwise.cli.remediate import remediate
from pillarwise.cli.serve import examples, serve
from pillarwise.cli.simulate import simulate
from pillarwise.cli.studies import reproduce, verify
from pillarwise.cli.sweep import montecarlo, surrogate, sweep
from pillarwise.cli.terminal import ProgressBars, printable
from pillarwise.errors import InputError
from pillarwise.progress import heard_by
from pillarwise.threads import cap_libraries
from pillarwise.version import VERSION
from pillarwise.wording import Interface, spoken_for


class _CommandLine(Interface):
    def option(self, name: str) -> str:
        return "--" + name.replace("_", "-")


def _collect_less() -> None:
    """Collect garbage seldom, and not at exit.

    The libraries are many objects that all stay in use. To search them for garbage, as they load and
    again at exit, takes a sixth of a small job.
    """
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            cap_libraries()
            _collect_less()
            with heard_by(ProgressBars()), spoken_for(_CommandLine()):
                return super().invoke(ctx)
        except InputError as error:
            click.echo(f"Error: {printable(str(error))}", err=True)
            ctx.exit(2)
        except KeyboardInterrupt:
            click.echo("Stopped.", err=True)
            ctx.exit(130)


@click.group(
    cls=_Commands,
    commands=[
        assess,
        fieldsheet,
        history,
        withdraw,
        remediate,
        design,
        recover,
        simulate,
        sweep,
        montecarlo,
        train,
        predict,
        explain,
        surrogate,
        reproduce,
        verify,
        serve,
        examples,
    ],
    context_settings={"max_content_width": 100},
)
@click.version_option(VERSION, prog_name="pillarwise")
def main() -> None:
    """Which hard-rock mine pillars are at risk, why, how surely, and what to do.

    Exit status: 0 done; 2 unusable input; 3 done, but some rows were not assessed or a solve gave
    no answer.
    """
