"""The arguments and options that several subcommands take."""

from pathlib import Path

import click

FILE = click.Path(path_type=Path)
POSITIVE = click.IntRange(1)
journal_argument = click.argument("journal", type=FILE)
at_option = click.option(
    "--at", multiple=True, metavar="NAME=VALUE", help="Hold an axis at a value."
)
id_option = click.option(
    "--id-column", help="The table's column of ids. [default: id, node or name]"
)
embeddings_option = click.option(
    "--embeddings", type=FILE, help="A .npy file with a row for each of the table's, to learn from."
)
axis_option = click.option(
    "--axis",
    "--bounds",
    "-a",
    "axes",
    multiple=True,
    metavar="NAME=AXIS",
    help="An axis of the box: T=300:900, rate=0.01:1:log, n=1:8:int, pH=3:9:step=0.1, "
    "solver=A,B,C, Zn=share, Zn=0:60:share:step=5:total=100, or 'load=norm(10,2)'.",
)
