"""The HTTP API, to which other programs post messages."""

from itertools import islice
from typing import Any

import numpy as np
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from reliefbench.desk.access import name_of
from reliefbench.desk.codebooks import Codebook
from reliefbench.desk.matching import Match
from reliefbench.desk.model_scores import MessageLabels, message_labels
from reliefbench.desk.open_desk import OpenDesk
from reliefbench.desk.posts import Post, add_posted, read_posts
from reliefbench.desk.uploaded_files import model_columns
from reliefbench.desk.web import desk_of, with_body
from reliefbench.desk.worker import GONE
from reliefbench.duplicates import text_digest
from reliefbench.errors import ReliefbenchError, log
from reliefbench.tables.structure import from_json

Answer = dict[str, Any]

_UNSORTED = dict.fromkeys(
    ["label", "labels", "scores", "urgency_score", "possible_threat_to_life", "not_understood"]
)
_ERASED = _UNSORTED | {"label": "", "labels": [], "scores": {}, "warning": "This message was erased."}


def post_messages(request: Request, body: bytes) -> Response:
    """Store one JSON record or a list of them, and answer in the same shape."""
    try:
        content = from_json(body.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise ReliefbenchError(f"The body is not JSON in UTF-8 ({error}). Nothing was stored.") from None
    desk = desk_of(request)
    posts = read_posts(content, request.query_params.getlist("text"), model_columns(desk.database))
    records = [record for post in posts for record in post.records]
    matches = add_posted(desk.database, records, name_of(request) or "API")

    # An erased text must not reach the model, which would cache it again.
    texts = [record.text for record, match in zip(records, matches, strict=True) if match.kind != "erased"]
    sortings = iter(_sorted(desk, texts))
    results = ((match, _ERASED if match.kind == "erased" else next(sortings)) for match in matches)
    answers = [_answer(post, list(islice(results, len(post.records)))) for post in posts]
    is_sorted = all(answer["labels"] is not None for answer in answers)
    return JSONResponse(answers if isinstance(content, list) else answers[0], 200 if is_sorted else 202)


def _answer(post: Post, results: list[tuple[Match, Answer]]) -> Answer:
    """A post of several messages is answered for the most urgent."""
    match, sorting = max(results, key=lambda result: result[1]["urgency_score"] or 0)
    answer: Answer = {"id": post.id, "number": match.message, "new": match.kind in ("new", "back")}
    if len(results) > 1:
        answer["numbers"] = [each.message for each, _ in results]
    if post.warning:
        answer["warning"] = post.warning
    return answer | sorting


def _sorted(desk: OpenDesk, texts: list[str]) -> list[Answer]:
    try:
        model_scores = desk.services.score(texts) if texts else None
    except Exception as error:  # whatever it is, the records are stored, and the answer must say so
        if not isinstance(error, (ReliefbenchError, *GONE)):
            log.exception("Sorting a posted message failed.")
        model_scores = None
    if model_scores is None:
        return [_UNSORTED] * len(texts)
    digests = np.array(list(map(text_digest, texts)), np.int64)
    with desk.reading() as state:
        found = message_labels(state.history, model_scores, np.arange(len(texts)), digests)
        return [_sorting(state.history.codebook, found, row) for row in range(len(texts))]


def _sorting(codebook: Codebook, found: MessageLabels, row: int) -> Answer:
    labels = codebook.labels
    scores = found.scores[row].astype(float).round(4)
    columns = np.flatnonzero(found.by_people[row] | found.guessed[row])
    by_urgency = sorted(columns, key=lambda column: (-labels[column].priority, -scores[column]))
    names = [labels[column].name for column in by_urgency]
    return {
        "label": names[0] if names else "",
        "labels": names,
        "scores": {
            label.name: score
            for label, score in zip(labels, scores.tolist(), strict=True)
            if not np.isnan(score)
        },
        "urgency_score": round(float(found.urgency[row]), 4),
        "possible_threat_to_life": bool(found.is_threat[row]),
        "not_understood": bool(found.not_understood[row]),
    }


ROUTES = [Route("/api/messages", with_body(post_messages), methods=["POST"])]
