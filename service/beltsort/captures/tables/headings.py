"""What a table's headings mean: named columns, and wavelengths."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from beltsort.captures.bands import SHORTEST_NM
from beltsort.captures.labels import normalise_label

BOX_COLUMNS = ("capture", "first_line", "last_line", "first_sample", "last_sample")
NAMED_COLUMNS = frozenset((*BOX_COLUMNS, "label", "value", "object", "group"))

_NUMBERED = re.compile(
    r"""(?P<before>\D{0,20}?) [ _.:=-]?
    (?: (?P<thousands>[0-9]) (?: [,.](?=[0-9]{3}[.,][0-9]) | [ '](?=[0-9]{3}) ) )?
    (?P<whole>[0-9]{1,5}) (?: [.,_] (?P<fraction>[0-9]{1,20}) )? (?P<exponent>e[+-]?0?[0-9])?
    [ _.]? [(\[]? (?P<unit>nm|[uμ]m|cm\^?[-\u2212]1|1/cm)? [)\]]?""",
    re.VERBOSE,
)


class Numbered(NamedTuple):
    """A heading such as `904`, `X904` or `1200 nm`."""

    column: int
    number: float
    unit: str

    @property
    def is_index(self) -> bool:
        """Whether it counts something, as `rep2` and `band 7` do."""
        return not self.unit and self.number < SHORTEST_NM and self.number.is_integer()

    @property
    def wavelength_nm(self) -> float:
        """`1.200` is 1200 nm, be it micrometres or a thousands mark."""
        return round(self.number * 1000, 6) if self.number < SHORTEST_NM else self.number


def column_name(heading: str) -> str:
    """`First Line` is `first_line`."""
    return re.sub("[ -]", "_", normalise_label(heading).lstrip("# "))


def numbered_families(headings: Sequence[str]) -> list[list[Numbered]]:
    """Numbered headings by what precedes the number; first the family with most wavelengths.

    So `Lot 1200` is not taken for one of the wavelengths `X904`, `X906` and so on.
    """
    families = defaultdict(list)
    for column, heading in enumerate(headings):
        if found := _NUMBERED.fullmatch(normalise_label(heading)):
            # R and MATLAB put an X before every heading that starts with a digit.
            family = found["before"].removeprefix("x")
            families[family].append(Numbered(column, _number(found), found["unit"] or ""))
    return sorted(families.values(), key=wavelengths_in, reverse=True)


def wavelengths_in(family: list[Numbered]) -> int:
    return sum(not found.is_index for found in family)


def heading_score(cells: Sequence[str]) -> int:
    """How many of a row's cells read as headings, doubled if a known name vouches for them."""
    named = len(NAMED_COLUMNS.intersection(map(column_name, cells)))
    numbers = [found.number for family in numbered_families(cells)[:1] for found in family]
    rising = [before < after for before, after in pairwise(numbers)]
    # A row of counts looks like wavelengths too, but it seldom runs one way.
    in_order = len(set(rising)) == 1 and len(set(numbers)) == len(numbers)
    return 2 * (named + len(numbers)) if named else len(numbers) * in_order


def _number(found: re.Match[str]) -> float:
    digits = found.groupdict("")
    return float("{thousands}{whole}.{fraction}{exponent}".format_map(digits))
