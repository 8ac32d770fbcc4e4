"""What requests are made of."""

from typing import Annotated

from fastapi import Path
from pydantic import BaseModel, StringConstraints

from beltsort.records.tables import MAX_ID

Id = Annotated[int, Path(ge=0, le=MAX_ID)]

Name = Annotated[str, StringConstraints(max_length=64, pattern=r"^\w([\w .@-]*\w)?$")]
"""Of a person, a product or a class. It can stand in a path."""

Words = Annotated[
    str,
    StringConstraints(
        strip_whitespace=True, min_length=1, max_length=500, pattern=r"^[^\x00-\x1f\x7f]*$"
    ),
]
"""Any one line of text."""


class Body(BaseModel, extra="forbid"):
    pass
