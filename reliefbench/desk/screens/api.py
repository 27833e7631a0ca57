"""The HTTP API, to which other programs post messages."""

from typing import Any

import numpy as np
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from reliefbench.desk import intake
from reliefbench.desk.access import name_of
from reliefbench.desk.database import Record, digest_of
from reliefbench.desk.model_scores import MessageLabels, ModelScores, message_labels
from reliefbench.desk.open_desk import OpenDesk
from reliefbench.desk.web import desk_of, with_body
from reliefbench.desk.worker import GONE
from reliefbench.errors import ReliefbenchError, log
from reliefbench.tables.structure import from_json


def post_messages(request: Request, body: bytes) -> Response:
    """Store one JSON record or a list of them, and answer in the same shape."""
    try:
        content = from_json(body.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise ReliefbenchError(f"The body is not JSON in UTF-8 ({error}). Nothing was stored.") from None
    desk = desk_of(request)
    with desk.reading() as state:
        likely_columns = state.history.text_columns
    records = intake.read_posted(content, request.query_params.getlist("text"), likely_columns)
    answers = _post(desk, records, name_of(request) or "API")
    is_labelled = all(answer["labels"] is not None for answer in answers)
    return JSONResponse(answers if isinstance(content, list) else answers[0], 200 if is_labelled else 202)


def _post(desk: OpenDesk, records: list[Record], source: str) -> list[dict[str, Any]]:
    """Store posted records, and answer each. Its labels are None if the model cannot be asked now."""
    stored = intake.add_posted(desk.database, records, source)
    for message in stored:
        if message.note:
            _reopen_for_note(desk, message.number, message.note, source)
    answers = list(map(_answer_without_labels, records, stored))
    model_scores = _scored(desk, [message.text for message in stored])
    if model_scores is not None:
        digests = np.array([digest_of(message.text) for message in stored], np.int64)
        with desk.reading() as state:
            found = message_labels(state.history, model_scores, np.arange(len(records)), digests)
            for row, answer in enumerate(answers):
                answer |= _labels_and_scores(desk, found, row)
    return answers


def _reopen_for_note(desk: OpenDesk, message: int, note: int, source: str) -> None:
    """No one would read a new text that became a note on a message which was done before."""
    with desk.database.writing(), desk.reading() as state:
        status = state.history.status_of(message)
        if status and status.value and status.id < note:
            desk.database.add_change(source, "done", [message], False)


def _scored(desk: OpenDesk, texts: list[str]) -> ModelScores | None:
    try:
        return desk.services.score(texts)
    except Exception as error:  # whatever it is, the records are stored, and the answer must say so
        if not isinstance(error, (ReliefbenchError, *GONE)):
            log.exception("Sorting a posted message failed.")
        return None


def _labels_and_scores(desk: OpenDesk, found: MessageLabels, row: int) -> dict[str, Any]:
    labels = desk.state.history.codebook.labels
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
    }


def _answer_without_labels(record: Record, stored: intake.Posted) -> dict[str, Any]:
    answer: dict[str, Any] = {"id": record.posted_id, "number": stored.number, "new": stored.is_new}
    if digest_of(record.text) != digest_of(stored.text):
        answer["warning"] = (
            "This id is known with another text, whose labels these are. The new text was added to that "
            "message as a note. To store it as a message, give it an id of its own."
        )
    return answer | dict.fromkeys(["label", "labels", "scores"])


ROUTES = [Route("/api/messages", with_body(post_messages), methods=["POST"])]
