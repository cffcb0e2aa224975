"""Fuzz the reader, outside CI, after `pip install atheris`:

mkdir /tmp/corpus
python -m tests.core.arff.fuzz /tmp/corpus tests/data/arff -max_total_time=120 -max_len=600
"""

import sys
from unittest.mock import patch


def outcome(content):
    from orangecontrib.discern.core.arff import ArffError

    from .texts import read, rows_of

    try:
        relation = read(content)
    except ArffError as error:
        assert error.line and "\n" not in str(error)
        return str(error), None
    weights = None if relation.weights is None else relation.weights.tolist()
    return (relation.attributes, rows_of(relation), weights), relation


def check(content):
    """Any bytes give a relation or an ArffError, the same without the fast path or once saved."""
    from .texts import written

    result, relation = outcome(content)
    with patch("orangecontrib.discern.core.arff.bulk.Bulk.parse", return_value=None):
        assert outcome(content)[0] == result
    if relation is not None and relation.values.shape[0]:
        _, rows, weights = result
        _, rows_again, weights_again = outcome(written(relation))[0]
        assert weights_again == weights
        assert without_empty_strings(rows_again) == without_empty_strings(rows)


def without_empty_strings(rows):
    """Orange has one value for the empty and the missing string."""
    return [[None if cell == "" else cell for cell in row] for row in rows]


if __name__ == "__main__":
    import atheris

    with atheris.instrument_imports(include=["orangecontrib"]):
        import orangecontrib.discern.core.arff  # noqa: F401
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
