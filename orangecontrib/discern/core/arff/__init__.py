"""WEKA's Attribute-Relation File Format (ARFF), to and from arrays."""

from .errors import ArffError
from .reader import read
from .relation import Attribute, Kind, Relation
from .roles import marked
from .writer import write

__all__ = ["ArffError", "Attribute", "Kind", "Relation", "marked", "read", "write"]
