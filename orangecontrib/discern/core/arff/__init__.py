"""WEKA's Attribute-Relation File Format (ARFF), to and from arrays."""

from .errors import ArffError
from .reader import read
from .relation import Attribute, Kind, Relation
from .writer import write

__all__ = ["ArffError", "Attribute", "Kind", "Relation", "read", "write"]
