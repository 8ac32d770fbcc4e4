"""Tables of spectra and of boxes, in CSV, TSV or xlsx, as people really save them."""

from beltsort.captures.tables.boxes import Box, holds_boxes, read_boxes
from beltsort.captures.tables.spectra import Spectra, TableObject, read_spectra
from beltsort.captures.tables.table import Table, is_table, read_table
from beltsort.captures.tables.values import Measured, read_values

__all__ = [
    "Box",
    "Measured",
    "Spectra",
    "Table",
    "TableObject",
    "holds_boxes",
    "is_table",
    "read_boxes",
    "read_spectra",
    "read_table",
    "read_values",
]
