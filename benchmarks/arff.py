"""Reading ARFF beside scipy and liac-arff, on simulated files: python -m benchmarks.arff"""

import sys
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import arff as liac
import numpy as np
from Orange.data import Table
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
    yield "200,000 × 50, 17 digits", partial(numeric, 200_000, spell=repr)
    yield "200,000 × 50, 20 nominal, quotes, 5% missing", partial(mixed, 200_000)
    yield "20,000 × 50, 4 decimals", partial(numeric, 20_000)
    yield "150 × 5", partial(numeric, 150, 5)
    yield "100 × 20,000", partial(numeric, 100, 20_000)
    yield "20,000 × 20,000, sparse, 100 a row", partial(word_counts, 20_000, 20_000)


def read_with_liac(path: Path, layout: int) -> object:
    with path.open() as file:
        return liac.load(file, return_type=layout)


def scipy_seconds(path: Path) -> float | None:
    try:
        return seconds(partial(loadarff, path))
    except (ValueError, IndexError):
        return None


def peak_megabytes(job: Callable[[], object]) -> float:
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main(only: str = "") -> None:
    print_header(
        "File", "MB", "scipy, s", "liac-arff, s", "Discern, s", "Ratio", "Peak MB", "Save, s"
    )
    with TemporaryDirectory() as folder:
        path = Path(folder, "simulated.arff")
        for title, make in files():
            if only not in title:
                continue
            path.write_text(make())
            read = partial(Table, str(path))
            layout = liac.LOD if "sparse" in title else liac.DENSE
            peers = [scipy_seconds(path), seconds(partial(read_with_liac, path, layout))]
            ours = seconds(read)
            print_row(
                [
                    title,
                    f"{path.stat().st_size / 1e6:.3g}",
                    *("fails" if time is None else f"{time:.2g}" for time in [*peers, ours]),
                    f"{min(filter(None, peers)) / ours:.1f}",
                    f"{peak_megabytes(read):.0f}",
                    f"{seconds(partial(read().save, str(Path(folder, 'saved.arff')))):.2g}",
                ]
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
