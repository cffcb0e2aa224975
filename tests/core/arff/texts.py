"""Shorthand for the small files that the tests read."""

import io

from scipy import sparse

from orangecontrib.discern.core import arff

HEADER = "@relation r\n@attribute a numeric\n@attribute c {x,y}\n@data\n"


def read(content):
    return arff.read(io.BytesIO(content.encode() if isinstance(content, str) else content))


def one_column(declared, *rows):
    return f"@relation r\n@attribute a {declared}\n@data\n" + "\n".join(rows)


def written(relation):
    file = io.StringIO()
    arff.write(file, relation)
    return file.getvalue()


def rows_of(relation):
    """The cells as numbers, labels and strings, with None where they are missing."""

    def cell(attribute, value):
        if value != value:
            return None
        if attribute.kind is arff.Kind.NOMINAL:
            return attribute.labels[int(value)]
        return relation.strings[int(value)] if attribute.kind is arff.Kind.STRING else value

    values = relation.values.toarray() if sparse.issparse(relation.values) else relation.values
    return [list(map(cell, relation.attributes, row)) for row in values.tolist()]
