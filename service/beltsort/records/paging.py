"""One page of a table, by id."""

from typing import Any

from sqlalchemy import Column, Select


def paged(
    query: Select[Any], id: Column[int], after: int, limit: int, newest_first: bool
) -> Select[Any]:
    """The rows that come after the id `after` in that order; from the start if it is 0."""
    query = query.order_by(None).order_by(id.desc() if newest_first else id).limit(limit)
    return query.where(id < after if newest_first else id > after) if after else query
