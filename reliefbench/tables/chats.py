"""The exports of WhatsApp and Telegram. Everything that a person sent is a row.

A row's `text` is what they typed. Its `attachment` is what the export says in place of a photo, a voice
message, a document or a location, and is never labelled.
"""

import re
from collections.abc import Iterator
from itertools import islice

from reliefbench.errors import first_few, quoted
from reliefbench.tables.cells import as_text
from reliefbench.tables.sources import BrokenRecord, Cell, Reading, Records, Source

ATTACHMENT = "attachment"
_UNKNOWN_ATTACHMENT = "not in the export"

_LINES_SEARCHED = 2000
_DIRECTION_MARKS = "\u200e\u200f\u202a\u202b\u202c\u2066\u2067\u2068\u2069"
_WITHOUT_MARKS = str.maketrans("", "", _DIRECTION_MARKS)

# WhatsApp writes the time as the phone does: 3/1/26, 9:00 AM or 1.3.2026 klo 9.00 or 2026/3/1 上午9:00.
_DATE = r"\d{1,4}(?:\u200f?[./-] ?\d{1,4}){2}"
_CLOCK = r"\d{1,2}(?:(?:[:.]| h )\d\d){1,2}"
_WORDS = r"[^\d:\[\]-]"
_TIME = rf"(?:{_DATE}{_WORDS}{{1,16}}{_CLOCK}{_WORDS}{{0,14}}?|{_CLOCK}{_WORDS}{{1,16}}{_DATE})"
# After the time, Android has a dash, iOS a bracket, and older versions of iOS a colon.
_ENTRY = re.compile(
    rf"[{_DIRECTION_MARKS}\[]*(?P<time>{_TIME})(?:\s(?P<dash>[-\u2013])|(?P<end>[\]:]))\s(?P<rest>.*)"
)
_COLON = re.compile("[:\uff1a]")
_COLON_AFTER_A_NAME = re.compile(rf"{_COLON.pattern}(?!\d|//)")
_QUOTATION_MARK = re.compile(r'["“”„«»]')

# On iOS, U+200E starts WhatsApp's own words, in every language.
_MARK = "\u200e"
_EDITED = re.compile(r"(?<=.) ?(\u200e<[^<>:\n]+>|<This message was edited>)$")
_FILE_NAME = (
    r"[^\n]+\.(?i:pdf|docx?|xlsx?|pptx?|od[tsp]|txt|csv|zip|apk|vcf|km[lz]"
    r"|jpe?g|png|webp|heic|gif|mp[34]|m4a|opus|ogg|aac|3gp|mov)"
)
_DOCUMENT = re.compile(rf"{_FILE_NAME}( • .*)?")
# A first line that stands for an attachment. A caption may follow it.
_STAND_IN = re.compile(
    rf"""<[^<>]+>
      | (\u200e.+ | [A-Z]{{3}}-\d{{8}}-WA\d+\S*) \ \([^()]+\)
      | {_FILE_NAME} \ \((?![a-z]+\))[^()]+\)  # "file attached" is never one plain word
      | .+ \ \(file\ attached\)
      | [^\s:]+ \s?:\ https://maps\.google\.com/\?q=[-\d.,]+
      | live\ location\ shared | This\ message\ was\ deleted | You\ deleted\ this\ message | null""",
    re.VERBOSE,
)

_TELEGRAM_ATTACHMENTS = {
    "media_type": "",
    "photo": "photo: ",
    "file": "file: ",
    "location_information": "location: ",
    "place_name": "",
    "address": "",
    "contact_information": "contact: ",
    "poll": "poll: ",
}


def is_whatsapp(source: Source) -> bool:
    """Whether a text file starts with a time as WhatsApp writes it, and soon has a message with a sender."""
    lines = filter(str.strip, islice(source.lines(), _LINES_SEARCHED))
    for index, line in enumerate(lines):
        start = _ENTRY.match(line)
        if index == 0 and not start:
            return False
        if start and _COLON_AFTER_A_NAME.search(start["rest"]):
            return True
    return False


def whatsapp(source: Source) -> list[Reading]:
    """A chat as the columns time, sender, text and attachment. A row has the number of its first line."""

    def records(notes: list[str]) -> Records:
        yield 0, ["time", "sender", "text", ATTACHMENT]
        notices = []
        without_text = 0
        for number, start, content in _entries(source):
            if _is_notice(start["rest"]):
                notices.append(_plain(content))
                continue
            sender, message = _COLON.split(content, maxsplit=1)
            text, attachment = _text_and_attachment(message.strip(), start)
            without_text += not text
            yield number, [_plain(start["time"]), _plain(sender), text, _plain(attachment)]
        notes.append(_summary(source, "WhatsApp", notices, without_text))

    return [Reading(records, is_chat=True)]


def telegram_chats(document: Cell) -> list[dict[str, Cell]]:
    """The chats in Telegram's export of one chat or of a whole account. Other JSON has none."""
    if not isinstance(document, dict):
        return []
    chats = [document]
    for section in (document.get("chats"), document.get("left_chats")):
        if isinstance(section, dict) and isinstance(section.get("list"), list):
            chats += section["list"]
    return list(filter(_is_telegram_chat, chats))


def telegram_messages(source: Source, chats: list[dict[str, Cell]]) -> tuple[list[dict[str, Cell]], str]:
    """The messages, each with the name of its chat, and a note about them."""
    rows = []
    notices = []
    for chat in chats:
        for message in chat["messages"]:
            if message["type"] == "service":
                notices.append(as_text(message.get("action")))
                continue
            text = _telegram_text(message.get("text")) or _telegram_text(message.get("rich_message"))
            attachment = _telegram_attachment(message)
            if not text.strip() and not attachment:
                attachment = _UNKNOWN_ATTACHMENT
            row = {"chat": chat.get("name"), **message, "text": text, ATTACHMENT: attachment}
            for same_text_in_pieces in ("text_entities", "rich_message"):
                row.pop(same_text_in_pieces, None)
            rows.append(row)
    without_text = sum(not row["text"].strip() for row in rows)
    return rows, _summary(source, "Telegram", notices, without_text)


def _is_telegram_chat(chat: Cell) -> bool:
    if not isinstance(chat, dict) or "type" not in chat or not isinstance(chat.get("messages"), list):
        return False
    types = ("message", "service", "unsupported")
    return all(isinstance(message, dict) and message.get("type") in types for message in chat["messages"])


def _telegram_text(value: Cell, separator: str = "") -> str:
    """Every `text` at any depth. The pieces of one text bring their own spaces, and blocks do not."""
    if isinstance(value, list):
        return separator.join(filter(None, map(_telegram_text, value)))
    if not isinstance(value, dict):
        return as_text(value)
    blocks = [inner for name, inner in value.items() if name != "text" and isinstance(inner, list | dict)]
    texts = [_telegram_text(value.get("text")), *(_telegram_text(block, "\n") for block in blocks)]
    return "\n".join(filter(None, texts))


def _telegram_attachment(message: dict[str, Cell]) -> str:
    parts = []
    for name, kind in _TELEGRAM_ATTACHMENTS.items():
        value = message.get(name)
        if value:
            details = value.values() if isinstance(value, dict) else [value]
            parts.append(kind + ", ".join(filter(None, map(as_text, details))))
    return "; ".join(parts)


def _entries(source: Source) -> Iterator[tuple[int, re.Match[str], str]]:
    """The line number, the first line and the whole content of each message or notice."""
    entry = None
    lines: list[str] = []
    for number, line in enumerate(source.lines(), 1):
        start = _ENTRY.match(line)
        # A time that is written differently was typed or pasted inside a message.
        if start and (entry is None or _style(start) == _style(entry[1])):
            if entry:
                yield *entry, "\n".join(lines)
            entry = (number, start)
            lines = [start["rest"]]
        elif entry:
            lines.append(line.removesuffix("\n"))
        elif line.strip():
            raise BrokenRecord(
                f"{source}, line {number}: found {quoted(line)}, expected the time with which WhatsApp "
                "starts a message. Export the chat again."
            )
    if entry:
        yield *entry, "\n".join(lines)


def _style(start: re.Match[str]) -> tuple[str | None, list[str]]:
    """What the times of one export share: the kind of phone, and the punctuation between the numbers."""
    between_numbers = re.sub(r"\D+$", "", start["time"])
    return start["end"], re.findall(r"[,./:-]", between_numbers)


def _is_notice(line: str) -> bool:
    """A notice has no sender, so a colon can only be inside a quotation: Ana named the group "Aid: north"."""
    sides = _COLON.split(line, maxsplit=1)
    return len(sides) == 1 or all(len(_QUOTATION_MARK.findall(side)) % 2 for side in sides)


def _text_and_attachment(message: str, start: re.Match[str]) -> tuple[str, str]:
    message = _EDITED.sub("", message)
    first_line, _, other_lines = message.partition("\n")
    is_ios = not start["dash"]
    if is_ios and message.startswith(_MARK):
        text, attachment = other_lines, first_line
    elif is_ios and _MARK in message and (start.string.startswith(_MARK) or message.endswith(">")):
        text, _, attachment = message.rpartition(_MARK)
    elif _STAND_IN.fullmatch(first_line) or _STAND_IN.fullmatch(_plain(first_line)):
        text, attachment = other_lines, first_line
    else:
        return message, "" if message else _UNKNOWN_ATTACHMENT
    # In the place of a caption, a document has its name, with or without the suffix.
    if _DOCUMENT.fullmatch(_plain(text)) or _plain(attachment).startswith(f"{_plain(text)}."):
        return "", f"{text} {attachment}"
    return text.strip(), attachment


def _plain(text: str) -> str:
    return " ".join(text.translate(_WITHOUT_MARKS).split())


def _summary(source: Source, app: str, notices: list[str], without_text: int) -> str:
    note = f"{source} is read as a {app} export."
    if without_text:
        note += (
            f" {without_text:,} of its rows have no typed text, such as a photo, a voice message or a "
            f"location. Someone has to look at those: see the column {ATTACHMENT}."
        )
    if notices:
        examples = first_few(map(quoted, dict.fromkeys(notices)))
        note += f" Left out: {len(notices):,} of {app}'s own notices ({examples})."
    return note
