"""Reading ARFF beside scipy and liac-arff, on simulated files: python -m benchmarks.arff"""

import sys
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import arff as liac
import numpy as np
from AnyQt.QtWidgets import QApplication
from Orange.data import Table
from Orange.widgets.data.owfile import OWFile
from scipy.io.arff import loadarff

import orangecontrib.discern.arff  # noqa: F401
from benchmarks.measure import print_header, print_row, seconds

Column = tuple[str, list[str]]  # the declared type and the cells
rng = np.random.default_rng(0)


def numbers(n_rows: int, spell: Callable[[float], str] = "{:.4f}".format) -> Column:
    return "numeric", list(map(spell, rng.normal(size=n_rows).tolist()))


def labels(n_rows: int, names: tuple[str, ...] = ("low", "mid", "high")) -> Column:
    return "{" + ",".join(names) + "}", [names[i] for i in rng.integers(len(names), size=n_rows)]


def with_gaps(column: Column) -> Column:
    declared, cells = column
    for row in rng.choice(len(cells), len(cells) // 20):
        cells[row] = "?"
    return declared, cells


def header(types: list[str]) -> str:
    declarations = "".join(f"@attribute a{i} {declared}\n" for i, declared in enumerate(types))
    return f"@relation simulated\n{declarations}@data\n"


def dense(columns: list[Column]) -> str:
    types, cells = zip(*columns, strict=True)
    return header(list(types)) + "".join(",".join(row) + "\n" for row in zip(*cells, strict=True))


def numeric(n_rows: int, width: int = 50, spell: Callable[[float], str] = "{:.4f}".format) -> str:
    return dense([*(numbers(n_rows, spell) for _ in range(width - 1)), labels(n_rows)])


def mixed(n_rows: int) -> str:
    quoted = partial(labels, names=("'very low'", "'so, so'", "'very high'"))
    return dense([with_gaps(make(n_rows)) for make in [numbers] * 30 + [labels, quoted] * 10])


def word_counts(n_rows: int, width: int) -> str:
    rows = (np.unique(rng.integers(width, size=100)).tolist() for _ in range(n_rows))
    return header(["numeric"] * width) + "".join(
        "{" + ",".join(f"{i} {i % 5 + 1}" for i in row) + "}\n" for row in rows
    )


def files() -> Iterator[tuple[str, Callable[[], str]]]:
    yield "200,000 × 50, 4 decimals", partial(numeric, 200_000)
    yield "20,000 × 50, 17 digits", partial(numeric, 20_000, spell=repr)
    yield "20,000 × 50, 20 nominal, quotes, 5% missing", partial(mixed, 20_000)
    yield "20,000 × 50, 4 decimals", partial(numeric, 20_000)
    yield "150 × 5", partial(numeric, 150, 5)
    yield "100 × 20,000", partial(numeric, 100, 20_000)
    yield "20,000 × 20,000, sparse, 100 a row", partial(word_counts, 20_000, 20_000)


def read_with_liac(path: Path, layout: int) -> object:
    with path.open() as file:
        return liac.load(file, return_type=layout)


def best_seconds(jobs: list[Callable[[], object]]) -> list[float]:
    """The best of three turns each, so that a busy spell does not fall on one job alone."""
    return np.min([[seconds(job, budget=0.2) for job in jobs] for _ in range(3)], axis=0).tolist()


def widget_seconds(path: Path) -> float:
    widget = OWFile()
    widget.add_path(str(path))
    time = seconds(widget.load_data)
    assert widget.data is not None
    return time


def peak_megabytes(job: Callable[[], object]) -> float:
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main(only: str = "") -> None:
    _application = QApplication(["benchmark", "-platform", "offscreen"])
    readers = "Discern", "liac-arff", "scipy"
    print_header("File", "MB", *readers, "Ratio", "File widget", "Saving", "Peak MB")
    with TemporaryDirectory() as folder:
        path = Path(folder, "simulated.arff")
        for title, make in files():
            if only not in title:
                continue
            path.write_text(make())
            read = partial(Table, str(path))
            if "sparse" in title:  # which scipy cannot read
                ours, *peers = best_seconds([read, partial(read_with_liac, path, liac.LOD)])
            else:
                with_liac = partial(read_with_liac, path, liac.DENSE)
                ours, *peers = best_seconds([read, with_liac, partial(loadarff, path)])
            print_row(
                [
                    title,
                    f"{path.stat().st_size / 1e6:.3g}",
                    *[*(f"{time:.2g}" for time in [ours, *peers]), "fails"][: len(readers)],
                    f"{min(peers) / ours:.1f}",
                    f"{widget_seconds(path):.2g}",
                    f"{seconds(partial(read().save, str(Path(folder, 'saved.arff')))):.2g}",
                    f"{peak_megabytes(read):.0f}",
                ]
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
