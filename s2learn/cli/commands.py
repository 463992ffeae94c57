"""The subcommands."""

import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from typing import Any

import click
import pandas as pd

import s2learn
from s2learn import (
    LatticeActiveClassifier,
    Learner,
    TableActiveClassifier,
)
from s2learn.cli import inputs, outputs, tables
from s2learn.cli.options import (
    FILE,
    POSITIVE,
    at_option,
    axis_option,
    embeddings_option,
    id_option,
    journal_argument,
)
from s2learn.cli.program import Program
from s2learn.cli.replies import RunawayClasses, reader_for
from s2learn.cli.starting import new
from s2learn.report import facts
from s2learn.report.tables import as_table, everywhere, predictions, with_skips


class OneLineErrors(click.Group):
    def main(self, *args: Any, **options: Any) -> Any:
        try:
            options["standalone_mode"] = False
            return super().main(*args, **options)
        except click.exceptions.NoArgsIsHelpError as error:
            error.show()
            sys.exit(2)
        except click.Abort:
            message, status = "stopped", 130
        except click.ClickException as error:
            message, status = error.format_message(), error.exit_code
        except (OSError, ValueError, TypeError, RuntimeError, ImportError, MemoryError) as error:
            named = isinstance(error, OSError) and error.filename
            message, status = f"{error.filename}: {error.strerror}" if named else str(error), 1  # type: ignore[union-attr]
        click.echo(f"Error: {' '.join(message.split()) or 'out of memory'}", err=True)
        sys.exit(status)


@click.group(cls=OneLineErrors, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(s2learn.__version__)
def main() -> None:
    """Find the boundary between classes with as few labels as possible.

    A campaign lives in one file, the JOURNAL. Start it with `new`. Then either `ask` and `tell`
    through a spreadsheet, or let `run` call your program.
    """


main.add_command(new)


@main.command(short_help="Write a sheet of what to label next.")
@journal_argument
@click.option("-n", type=POSITIVE, default=10, show_default=True, help="How many to ask.")
@click.option(
    "--output", "-o", type=FILE, help="A new .csv or .xlsx file. [default: asks-1.csv, asks-2.csv…]"
)
@click.option("--pending", is_flag=True, help="Ask nothing new: write out what is still pending.")
@click.option("--audit", is_flag=True, help="Ask at random, to check the predictions.")
@at_option
def ask(
    journal: Path, n: int, output: Path | None, pending: bool, audit: bool, at: tuple[str, ...]
) -> None:
    """Write what to label next to a sheet, with an id and an empty label on each row."""
    if pending + audit + bool(at) > 1:
        raise click.UsageError("give only one of --pending, --audit and --at")
    names = (Path(f"asks-{number}.csv") for number in count(1))
    output = output or next(name for name in names if not name.exists())
    with _load_with_a_class(journal) if audit else s2learn.load(journal) as learner:
        held = inputs.parse_held(at, learner)
        rows = learner.ask_file(output, None if pending else n, audit=audit, at=held)
        written = learner.ask_table(None)["id"].tail(rows)
        repeats = written[written.isin(learner.repeats_["id"])]
    click.echo(f"Wrote {rows} rows to {output}" if rows or pending else "Nothing is left to ask")
    if len(repeats):
        ids = ", ".join(map(str, repeats))
        click.echo(f"Repeats, to check for noise (measure them afresh): id {ids}")


@main.command()
@journal_argument
@click.argument("file", type=FILE)
def tell(journal: Path, file: Path) -> None:
    """Take the labels in a .csv or .xlsx file.

    A blank label stays pending, and `skip` means that no answer is to be had. Rows of your own have
    no id. Telling a file again adds only what is new, and corrects the labels that you changed.
    """
    with s2learn.load(journal) as learner:
        for line in str(learner.tell_file(file)).split("\n"):
            click.secho(line, bold=line.startswith("WARNING") or None)


@main.command(short_help="Withdraw answers.")
@journal_argument
@click.argument("file", type=FILE, required=False)
@click.option("--skipped", is_flag=True, help="Withdraw every skip and failure, to try them again.")
def forget(journal: Path, file: Path | None, skipped: bool) -> None:
    """Withdraw the answers at the points or nodes that a file lists."""
    if skipped == (file is not None):
        raise click.UsageError("give a FILE or --skipped")
    with s2learn.load(journal) as learner:
        history = learner.history_
        if file is None:
            # A place that was also given a label keeps it.
            places = facts.item_columns(learner)
            unlabelled = (
                history["label"].isna().groupby([history[name] for name in places], sort=False)
            )
            learner.forget(history[unlabelled.transform("all")])
        else:
            learner.forget(learner.read_file(file))
        click.echo(f"Withdrew {len(history) - len(learner.history_)} answers")


@main.command(short_help="Give up on what is pending.")
@journal_argument
def release(journal: Path) -> None:
    """Give up on everything that is pending, so that it can be asked again."""
    with s2learn.load(journal) as learner:
        click.echo(f"Released {len(learner.pending_)} asks")
        learner.release()


@main.command(short_help="Add rows to a table.")
@journal_argument
@click.argument("file", type=FILE)
@id_option
@embeddings_option
def add(journal: Path, file: Path, id_column: str | None, embeddings: Path | None) -> None:
    """Add the rows in a file to the table, with any labels. Every answer and sheet stays valid."""
    with _of_a_table(s2learn.load(journal)) as learner:
        tables.add(learner, file, id_column, embeddings)
        click.echo(f"{journal}: {facts.domain(learner)}")


@main.command(short_help="Widen or narrow the box.")
@journal_argument
@axis_option
def bounds(journal: Path, axes: tuple[str, ...]) -> None:
    """Give some axes new bounds, steps or options. Every answer is kept."""
    with _load_box(journal, s2learn.load) as learner:
        learner.set_bounds(learner.axes_ | inputs.parse_axes(axes))
        click.echo(f"{journal}: {facts.domain(learner)}")


@main.command(short_help="Show each class's share of the box.")
@journal_argument
def volumes(journal: Path) -> None:
    """Show each class's share of the volume with a 95% interval, and how much each axis matters."""
    with _load_box(journal, _load_with_a_class) as learner:
        click.echo(
            learner.volumes().reset_index().to_string(index=False, float_format="{:.4g}".format)
        )
        parts = [f"{name} {share:.0%}" for name, share in learner.importances_.items()]
        click.echo(f"Importances: {', '.join(parts)}")


@main.command(short_help="Show where the class changes along an axis.")
@journal_argument
@click.argument("axis")
@at_option
def crossings(journal: Path, axis: str, at: tuple[str, ...]) -> None:
    """Show where the class changes along AXIS, with a 95% interval. Hold the others with --at."""
    with _load_box(journal, _load_with_a_class) as learner:
        table = learner.crossings(axis, inputs.parse_held(at, learner))
    shown = table.to_string(index=False, float_format="{:.6g}".format)
    click.echo(shown if len(table) else "The class does not change along that line")


@main.command(short_help="Show how far a campaign has got.")
@journal_argument
@click.option("--history", type=FILE, help="Also write every answer to this .csv or .xlsx file.")
def status(journal: Path, history: Path | None) -> None:
    """Show the counts, estimated error, audit and suspect answers. The campaign may be running."""
    with s2learn.load(journal) as learner:
        labels = learner.history_["label"]
        click.echo(
            f"{journal}: {facts.domain(learner)}; method {learner.method}; goal {learner.goal}"
        )
        click.echo(facts.tally(learner))
        for label, number in labels.value_counts().items():
            click.echo(f"  {label}: {number:,}")
        if len(learner.classes_):
            _show_doubts(learner)
        if history:
            outputs.check_not_journal(history, journal)
            outputs.write_history(learner, history)


@main.command(short_help="Write predicted labels.")
@journal_argument
@click.option("--points", type=FILE, help="A file of the points or nodes to predict.")
@click.option("--rows", type=FILE, help="For a table: a file of new rows to predict.")
@id_option
@embeddings_option
@click.option(
    "--grid",
    type=click.IntRange(2),
    default=11,
    show_default=True,
    help="Otherwise, in a box: points along each axis.",
)
@click.option("--output", "-o", type=FILE, help="A .csv or .xlsx file. [default: the screen]")
def predict(
    journal: Path,
    points: Path | None,
    rows: Path | None,
    id_column: str | None,
    embeddings: Path | None,
    grid: int,
    output: Path | None,
) -> None:
    """Write the predicted label, and its probability, of every node or of points in the box."""
    if (rows and points) or (embeddings and not rows):
        raise click.UsageError("give --points, or --rows with any --embeddings")
    with _load_with_a_class(journal) as learner:
        if rows:
            read, features = tables.new_rows(_of_a_table(learner), rows, id_column, embeddings)
            new = read.table
            X = new if features is None else features
            if len(X) != len(new):
                raise ValueError(
                    f"{embeddings}: it has {len(X):,} rows, and {rows} has {len(new):,}"
                )
            table = predictions(learner, X, pd.DataFrame({"node": new.index}))
        elif points:
            table = predictions(learner, as_table(learner.read_file(points), learner))
        else:
            table = predictions(learner, everywhere(learner, grid))
    if output is None:
        outputs.show(table)
    else:
        outputs.check_not_journal(output, journal)
        outputs.write_predictions(table, output)


@main.command("plot")
@journal_argument
@click.option("--output", "-o", type=FILE, help="A PNG, PDF or SVG file. [default: JOURNAL.png]")
@click.option("--axes", nargs=2, metavar="X Y", help="The two axes to show.")
@at_option
@click.option("--surfaces", is_flag=True, help="Draw three axes, with the boundary as surfaces.")
@click.option(
    "--doubt", is_flag=True, help="Draw the chance of being wrong, in place of the class."
)
@click.option("--progress", is_flag=True, help="Draw the estimated accuracy against the answers.")
def plot_command(
    journal: Path,
    output: Path | None,
    axes: tuple[str, str] | None,
    at: tuple[str, ...],
    surfaces: bool,
    doubt: bool,
    progress: bool,
) -> None:
    """Draw the answers and the predicted classes."""
    from matplotlib.figure import Figure

    from s2learn import plot

    output = output or journal.with_suffix(".png")
    outputs.check_not_journal(output, journal)
    figure = Figure(figsize=(7, 4.4 if progress else 7.4), layout="constrained")
    with _load_with_a_class(journal) as learner:
        if progress:
            plot.progress(learner, figure.subplots())
        elif not isinstance(learner, LatticeActiveClassifier):
            (plot.doubt if doubt else plot.graph)(learner, figure.subplots())
        elif doubt:
            plot.probability(
                learner, figure.subplots(), axes=axes, at=inputs.parse_held(at, learner)
            )
        else:
            draw = plot.surfaces if surfaces else plot.lattice
            draw(learner, figure, axes=axes, at=inputs.parse_held(at, learner))
    figure.savefig(output, dpi=130, bbox_inches="tight")
    click.echo(f"Saved {output}")


@main.command(short_help="Call your program for each point.")
@journal_argument
@click.argument("command", nargs=-1, required=True)
@click.option("--budget", "-b", type=POSITIVE, required=True, help="The number of answers in all.")
@click.option(
    "--jobs",
    "-j",
    type=click.IntRange(1, 1024),
    default=1,
    show_default=True,
    help="Calls at a time.",
)
@click.option(
    "--on-error",
    type=click.Choice(["raise", "skip"]),
    default="raise",
    help="Stop when the program fails, or record no answer and go on.",
)
@click.option(
    "--timeout", type=click.FloatRange(0, min_open=True), help="Seconds after which a call fails."
)
@click.option(
    "--tolerance", type=float, help="Stop once the share that is wrong is very likely below this."
)
def run(
    journal: Path, command: tuple[str, ...], jobs: int, timeout: float | None, **options: Any
) -> None:
    """Call your program for each point or node: s2learn run JOURNAL -b 100 -- PROGRAM {NAME}…

    Each {NAME} is replaced by that axis's value, and {node} by the node. Without any, the values
    are added at the end. The last line that the program prints is the label or, with a threshold,
    the number, or NAME=NUMBER for each output. No shell is used.
    """
    with s2learn.load(journal) as learner, ThreadPoolExecutor(jobs) as pool:
        oracle = Program(command, facts.item_columns(learner), reader_for(learner), timeout)
        try:
            learner.run(oracle, executor=pool, batch_size=jobs, **options)
        except BaseException as error:
            if len(lost := getattr(error, "unrecorded", ())):
                click.echo("These answers could not be recorded. Keep them, and tell them later:")
                outputs.show(with_skips(lost, learner))
            if isinstance(error, RunawayClasses):
                raise ValueError(error) from None
            if not isinstance(error, Exception):
                click.echo(f"{journal} holds {facts.tally(learner)}; run it again to carry on")
            raise
        click.echo(f"{journal} holds {facts.tally(learner)}")


@main.command(short_help="Label and watch in a browser, or over HTTP.")
@journal_argument
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="[default: any free one]")
@click.option(
    "--host", default="127.0.0.1", help="The address to listen on. [default: this machine only]"
)
@click.option(
    "--images",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder of images, named by the rows' ids or in one of their columns.",
)
@click.option(
    "--token",
    envvar="S2LEARN_TOKEN",
    show_envvar=True,
    help="12 to 200 letters, digits, - or _. [default: a new random one]",
)
def serve(journal: Path, port: int, host: str, images: Path | None, token: str | None) -> None:
    """Serve a page for labelling and watching the campaign, and calls to ask and tell."""
    from s2learn import web

    web.serve(journal, port=port, host=host, images=images, token=token)


def _show_doubts(learner: Learner) -> None:
    error = facts.estimated_error(learner)
    click.echo(f"Estimated error: {facts.error_in_words(learner, error)}")
    if error is not None and isinstance(learner, LatticeActiveClassifier):
        click.echo(f"Largest gap: {learner.largest_gap():.2g} of an axis")
    if (audit := learner.audit_).answers:
        click.echo(f"Audit: {audit}")
    suspects = facts.suspects(learner)
    click.echo("Suspects, the answers likeliest to be wrong:" + " none" * suspects.empty)
    if len(suspects):
        shown = suspects[[*facts.item_columns(learner), "label", "prediction", "chance"]]
        click.echo(shown.to_string(index=False, formatters={"chance": "{:.0%}".format}))


def _load_with_a_class(journal: Path) -> Learner:
    learner = s2learn.load(journal)
    if not len(learner.classes_):
        raise ValueError(f"{journal}: it has no labels yet; use ask and tell, or run")
    return learner


def _load_box(journal: Path, load: Callable[[Path], Any]) -> LatticeActiveClassifier:
    learner = load(journal)
    if not isinstance(learner, LatticeActiveClassifier):
        learner.close()
        raise ValueError(f"{journal}: this command needs a campaign in a box")
    return learner


def _of_a_table(learner: Learner) -> TableActiveClassifier:
    if not isinstance(learner, TableActiveClassifier):
        learner.close()
        raise ValueError("only a campaign that was started on a table takes new rows")
    return learner
