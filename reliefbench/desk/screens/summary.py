"""The Summary screen and its plots."""

from urllib.parse import urlencode

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from reliefbench.desk import summary
from reliefbench.desk.columns import first_with_role
from reliefbench.desk.open_desk import OpenDesk
from reliefbench.desk.web import desk_of, rendered


def summary_page(request: Request) -> Response:
    desk = desk_of(request)
    with desk.reading() as state:
        choices = _summary_choices(request)
        tables = {plot: _counts(desk, choices, plot) for plot in ("day", "column") if len(state)}
        unsorted = len(state) - len(state.model_scores)
        values = {"columns": list(desk.search.columns), "query": urlencode(choices), "unsorted": unsorted}
        return HTMLResponse(rendered(request, "summary.html", choices=choices, tables=tables, **values))


def summary_plot(request: Request) -> Response:
    desk = desk_of(request)
    plot = request.path_params["plot"]
    with desk.reading() as state:
        choices = _summary_choices(request)
        counts = _counts(desk, choices, plot) if len(state) else None
        if counts is None:
            raise HTTPException(404, "There is no such plot.")
        codebook = state.history.codebook
        column = codebook.keys.index(choices["label"])
        chart = counts.chart("Day" if plot == "day" else choices["by"], column, codebook.labels[column].name)
    return Response(desk.services.draw(chart), media_type="image/svg+xml")


def _summary_choices(request: Request) -> dict[str, str]:
    desk = desk_of(request)
    desk.search.catch_up()
    columns = list(desk.search.columns)
    codebook = desk.state.history.codebook
    allowed = {
        "label": [codebook.by_priority[0].key, *codebook.keys],
        "date": [first_with_role("time", columns), "", *columns],
        "order": ["", "day-first", "month-first"],
        "by": [first_with_role("place", columns), "", *columns],
    }
    query = request.query_params
    return {name: query[name] if query.get(name) in values else values[0] for name, values in allowed.items()}


def _counts(desk: OpenDesk, choices: dict[str, str], plot: str) -> summary.Counts | None:
    if plot == "day":
        return desk.summariser.by_day(choices["date"], choices["order"] or None)
    return desk.summariser.by_column(choices["by"]) if plot == "column" and choices["by"] else None


ROUTES = [Route("/summary", summary_page), Route("/summary/{plot}.svg", summary_plot)]
