"""A lot's report as JSON, as CSV, and as a page to print."""

from collections.abc import Iterator
from typing import Any

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from pydantic import TypeAdapter

from beltsort.api.fields import Id
from beltsort.api.records.exports import CSV
from beltsort.api.records.lots import found
from beltsort.api.records.sheets import as_csv, download
from beltsort.api.replies import content_of
from beltsort.records.report import MOST_LISTED, Report, report
from beltsort.records.store import Store

_TEMPLATES = Environment(
    loader=PackageLoader("beltsort.api.records"), autoescape=True, undefined=StrictUndefined
)
_NO_SCRIPTS = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"}
_REPORT = TypeAdapter(Report)


def report_routes(store: Store, line_name: str) -> APIRouter:
    routes = APIRouter(tags=["lots"])

    @routes.get("/lots/{id}/report")
    def get_report(id: Id) -> Report:
        with store.reading() as connection:
            return report(connection, found(connection, id), line_name)

    @routes.get("/lots/{id}/report.html", response_class=HTMLResponse)
    def get_report_page(id: Id) -> HTMLResponse:
        made = get_report(id)
        page = _TEMPLATES.get_template("report.html").render(report=made, most_listed=MOST_LISTED)
        return HTMLResponse(page, headers=_NO_SCRIPTS | download(made.lot, "report.html", "inline"))

    @routes.get("/lots/{id}/report.csv", **content_of(CSV))
    def get_report_sheet(id: Id) -> Response:
        """A row for each value of the JSON report."""
        made = get_report(id)
        rows = [("field", "value"), *_flat(_REPORT.dump_python(made, mode="json"))]
        return Response(as_csv(rows), 200, download(made.lot, "report.csv"), CSV)

    return routes


def _flat(value: Any, *path: object) -> Iterator[tuple[str, object]]:
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value, 1):
            yield from _flat(item, *path, key)
    elif value is not None:
        yield ".".join(map(str, path)), value
