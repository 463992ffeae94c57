"""The subcommand that starts a campaign."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import click

import s2learn
from s2learn import (
    GraphActiveClassifier,
    JournalError,
    LatticeActiveClassifier,
    Learner,
)
from s2learn.cli import inputs, tables
from s2learn.cli.options import (
    FILE,
    POSITIVE,
    axis_option,
    embeddings_option,
    id_option,
    journal_argument,
)
from s2learn.graphs.read import FORMATS
from s2learn.report import facts


@click.command(short_help="Start a campaign.")
@journal_argument
@axis_option
@click.option("--allowed", metavar="TEXT", help="Where it may ask, such as 'flow * time <= 40'.")
@click.option(
    "--threshold",
    multiple=True,
    metavar="NUMBER|NAME=LOW:HIGH",
    help="Answers are numbers, and the class is whether one is above this. Or give the limits of "
    "each output, as in --threshold stress=:160 --threshold life=1e4:",
)
@click.option("--level", type=float, help="Answers are yes or no by chance; find where it is this.")
@click.option("--graph", type=FILE, help="An edge list, or a graph in any --format.")
@click.option("--format", type=click.Choice(FORMATS), help="[default: by the file's ending]")
@click.option("--source", metavar="COLUMN", help="One end of an edge: a name, or a place from 0.")
@click.option("--target", metavar="COLUMN", help="Its other end.")
@click.option("--weight", metavar="COLUMN", default="weight", help="The column or attribute.")
@click.option("--unweighted", is_flag=True, help="Ignore the graph's weights.")
@click.option("--header/--no-header", default=None, help="Whether the edge list names its columns.")
@click.option("--features", type=FILE, help="A table with a row for each thing to label.")
@id_option
@click.option("--label-column", help="Its labels so far, with blanks elsewhere. [default: label]")
@click.option("--text", multiple=True, metavar="COLUMN", help="A column of prose.")
@click.option("--ignore", multiple=True, metavar="COLUMN", help="A column that is only shown.")
@embeddings_option
@click.option("-k", type=POSITIVE, default=10, show_default=True, help="Neighbours of each row.")
@click.option("--metric", type=click.Choice(["euclidean", "cosine"]), default="euclidean")
@click.option("--method", type=click.Choice(["auto", "s2", "random"]), default="auto")
@click.option(
    "--goal",
    type=click.Choice(["accuracy", "balanced"]),
    default="accuracy",
    help="With balanced, each class counts equally however small it is.",
)
@click.option("--noise", type=float, help="The chance that an answer is wrong, if you know it.")
@click.option("--classes", metavar="A,B,…", help="The only labels allowed. [default: any]")
@click.option("--resolution", type=POSITIVE, help="Cells along each axis, for the method s2.")
@click.option("--seed", type=click.IntRange(0), help="Makes the campaign repeatable.")
def new(journal: Path, **given: Any) -> None:
    """Start a campaign on a box of parameters, a graph, or a table of features."""
    if sum(bool(given[name]) for name in ("axes", "graph", "features")) != 1:
        raise click.UsageError("give one of --axis, --graph or --features")
    for name in ("resolution", "allowed", "threshold", "level"):
        if given[name] not in (None, ()) and not given["axes"]:
            raise click.UsageError(f"--{name} goes with --axis")
    if not given["graph"] and any(given[name] for name in ("format", "source", "target")):
        raise click.UsageError("--format, --source and --target go with --graph")
    if not given["features"] and any(
        given[name] for name in ("label_column", "text", "embeddings")
    ):
        raise click.UsageError("--label-column, --text and --embeddings go with --features")
    if _holds_anything(journal):
        raise ValueError(f"{journal}: it exists already")
    options = {name: given[name] for name in ("method", "noise", "goal")} | {
        "random_state": given["seed"]
    }
    options["classes"] = given["classes"] and inputs.parse_classes(given["classes"])
    learner: Learner
    if given["axes"]:
        bounds = inputs.parse_axes(given["axes"])
        options |= {
            "threshold": inputs.parse_threshold(given["threshold"]),
            "level": given["level"],
        }
        learner = LatticeActiveClassifier(
            bounds,
            allowed=given["allowed"],
            resolution=given["resolution"],
            journal=journal,
            **options,
        )
    elif given["graph"]:
        learner = GraphActiveClassifier(_read_graph(given), journal=journal, **options)
    else:
        learner = tables.start(journal, given, options)
    with learner:
        click.echo(f"Started {journal}: {facts.domain(learner)}")


def _read_graph(given: dict[str, Any]) -> s2learn.Graph:
    options = {name: given[name] for name in ("format", "header")}
    for name in ("source", "target", "weight"):
        options[name] = int(given[name]) if str(given[name]).isdecimal() else given[name]
    if given["unweighted"]:
        options["weight"] = None
    try:
        graph = s2learn.read_graph(given["graph"], **options)
    except ValueError as error:
        raise ValueError(inputs.with_options_as_typed(str(error))) from None
    click.echo(f"Read {given['graph']} as {graph.origin}")
    if graph.adjacency.nnz:
        edge = graph.adjacency.tocoo()
        source, target = graph.nodes[[edge.row[0], edge.col[0]]].tolist()
        click.echo(
            f"For example, an edge joins {source!r} and {target!r} with weight {edge.data[0]:g}"
        )
    return graph


def _holds_anything(journal: Path) -> bool:
    """A `new` that was killed leaves a file, which opening it empties."""
    if not journal.exists():
        return False
    with suppress(JournalError):
        s2learn.load(journal).close()
    return journal.stat().st_size > 0
