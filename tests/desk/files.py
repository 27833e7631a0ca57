"""Files for a desk, and what a person does with them on the Add screen."""

import io

from openpyxl import Workbook
from typer.testing import CliRunner

from reliefbench.cli import app


def table(text):
    """A CSV file whose lines are written with " | " between them."""
    return "\n".join(text.split(" | ")).encode()


def workbook(**sheets):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def added(person, content, name="inbox.csv", **form):
    response = person.upload(table(content) if isinstance(content, str) else content, name, **form)
    assert response.status_code == 200, response.text
    return response.json()


def previewed(person, content, name="inbox.csv", **form):
    content = table(content) if isinstance(content, str) else content
    return person.post("/add/preview", files={"file": (name, content)}, data=form).json()


def take_back(person, answer):
    return person.post("/add/take-back", {"upload": answer["upload"]}).json()["messages"]


def put_back(person, answer):
    return person.post("/add/put-back", {"upload": answer["upload"]}).json()["messages"]


def texts(person):
    return sorted(row["text"] for row in person.export())


def command(*arguments, typed=None):
    return CliRunner().invoke(app, list(map(str, arguments)), typed, catch_exceptions=False)
