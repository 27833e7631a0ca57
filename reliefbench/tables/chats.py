"""The exports of WhatsApp and Telegram, as tables of what people wrote."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from reliefbench.errors import first_few, quoted
from reliefbench.tables.sources import BrokenRecord, Cell, Reading, Records, Source
from reliefbench.tables.structure import flattened

_LINES_SEARCHED = 2000
_DIRECTION_MARKS = "\u200e\u200f\u202a\u202b\u202c\u2066\u2067\u2068\u2069"
_WITHOUT_MARKS = str.maketrans("", "", _DIRECTION_MARKS)

# WhatsApp writes the time as the phone does: 3/1/26, 9:00 AM or 1.3.2026 klo 9.00 or 2026/3/1 上午9:00.
_DATE = r"\d{1,4}(?:\u200f?[./-] ?\d{1,4}){2}"
_CLOCK = r"\d{1,2}(?:(?:[:.]| h )\d\d){1,2}"
_WORDS = r"[^\d:\[\]-]"
_TIME = rf"(?:{_DATE}{_WORDS}{{1,16}}{_CLOCK}{_WORDS}{{0,14}}?|{_CLOCK}{_WORDS}{{1,16}}{_DATE})"
_ANDROID_LINE = re.compile(rf"[{_DIRECTION_MARKS}]*(?P<time>{_TIME})\s[-\u2013]\s(?P<rest>.*)")
_IOS_LINE = re.compile(rf"[{_DIRECTION_MARKS}]*\[[{_DIRECTION_MARKS}]*(?P<time>{_TIME})\]\s(?P<rest>.*)")
_SENDER = re.compile(r"(?P<sender>[^\n]+?)\s?:(?:\s|$)(?P<text>.*)", re.DOTALL)
_QUOTATION_MARK = re.compile(r'["“”„«»]')

# On iOS, U+200E starts WhatsApp's own words, in every language.
_IOS_MARK = "\u200e"
_IOS_ENDING = re.compile(r" ?\u200e<[^<>\n]+>$")
# On Android, a line in angle brackets or a file's name stands for media, and a caption may follow it.
_ANDROID_STUB = re.compile(
    r"""(?: <[^<>\n]+>
          | [A-Z]{3}-\d{8}-WA\d+\S*\ \([^()\n]+\)
          | [^\n]+\ \(file\ attached\)
          | This\ message\ was\ deleted | You\ deleted\ this\ message | null
        )(?:\n|$)""",
    re.VERBOSE,
)
_EDITED = " <This message was edited>"


def is_whatsapp(source: Source) -> bool:
    """Whether a text file starts with a time as WhatsApp writes it, and soon has a message with a sender."""
    lines = filter(str.strip, islice(source.lines(), _LINES_SEARCHED))
    for index, line in enumerate(lines):
        start = _entry_start(line)
        if index == 0 and not start:
            return False
        if start and _SENDER.match(start["rest"]):
            return True
    return False


def whatsapp(source: Source) -> list[Reading]:
    """A chat as the columns time, sender and text. A row has the number of its first line."""

    def records(notes: list[str]) -> Records:
        yield 0, ["time", "sender", "text"]
        notices = 0
        stubs: Counter[str] = Counter()
        for number, start, content in _entries(source):
            message = _SENDER.match(content)
            # A notice has a colon only inside a quotation: You changed the subject to "Relief: north".
            if not message or len(_QUOTATION_MARK.findall(message["sender"])) % 2:
                notices += 1
                continue
            text = _typed_text(message["text"], start)
            if text:
                yield number, [_plain(start["time"]), _plain(message["sender"]), text]
            else:
                stubs[_plain(message["text"])] += 1
        note = _left_out(source, "WhatsApp", notices, stubs.total())
        examples = [quoted(stub) for stub, _ in stubs.most_common() if stub]
        if examples:
            note += f" In place of text, they have {first_few(examples)}."
        notes.append(note)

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
    """The messages that have text, each with the name of its chat, and a note of what is left out."""
    messages = []
    notices = 0
    without_text = 0
    for chat in chats:
        for message in chat["messages"]:
            text = flattened(message.get("text"))
            if message["type"] == "service":
                notices += 1
            elif text is not None and not text.strip():
                without_text += 1
            else:
                row = {"chat": chat.get("name"), **message, "text": text or message["text"]}
                row.pop("text_entities", None)  # the same text again, in pieces
                messages.append(row)
    return messages, _left_out(source, "Telegram", notices, without_text)


def _is_telegram_chat(chat: Cell) -> bool:
    if not isinstance(chat, dict) or "type" not in chat or not isinstance(chat.get("messages"), list):
        return False
    types = ("message", "service", "unsupported")
    return all(isinstance(message, dict) and message.get("type") in types for message in chat["messages"])


def _entry_start(line: str) -> re.Match[str] | None:
    return _IOS_LINE.match(line) or _ANDROID_LINE.match(line)


def _entries(source: Source) -> Iterator[tuple[int, re.Match[str], str]]:
    """The line number, the first line and the whole content of each message or notice."""
    entry = None
    lines: list[str] = []
    for number, line in enumerate(source.lines(), 1):
        start = _entry_start(line)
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


def _style(start: re.Match[str]) -> tuple[re.Pattern[str], list[str]]:
    """What the times of one export share: the kind of phone, and the punctuation between the numbers."""
    between_numbers = re.sub(r"\D+$", "", start["time"])
    return start.re, re.findall(r"[,./:-]", between_numbers)


def _typed_text(text: str, start: re.Match[str]) -> str:
    """A message less WhatsApp's own words."""
    text = text.strip()
    if start.re is _ANDROID_LINE:
        unmarked = text.lstrip(_DIRECTION_MARKS)
        stub = _ANDROID_STUB.match(unmarked)
        caption = unmarked[stub.end() :] if stub else text
        return caption.removesuffix(_EDITED).strip()
    if text.startswith(_IOS_MARK):
        return ""
    has_media = start.string.startswith(_IOS_MARK)
    if has_media and _IOS_MARK in text:
        return text.rpartition(_IOS_MARK)[0].strip()
    return _IOS_ENDING.sub("", text)


def _plain(text: str) -> str:
    return " ".join(text.translate(_WITHOUT_MARKS).split())


def _left_out(source: Source, app: str, notices: int, without_text: int) -> str:
    note = f"{source} is read as a {app} export."
    counts = []
    if notices:
        counts.append("1 notice" if notices == 1 else f"{notices:,} notices")
    if without_text:
        entries = "1 entry" if without_text == 1 else f"{without_text:,} entries"
        counts.append(f"{entries} with no typed text, such as photos and voice messages")
    if counts:
        note += f" Left out: {', and '.join(counts)}."
    return note
