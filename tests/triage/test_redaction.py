import pytest

import reliefbench
from reliefbench.errors import ReliefbenchError
from reliefbench.triage.redaction import redact, redact_cell


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("call +509 3712-3456 now", "call [number] now"),
        ("call 37123456.", "call [number]."),
        ("tel:(555) 010-9999, thanks", "tel:[number], thanks"),
        ("06.12.34.56.78 or 0803 123 4567", "[number] or [number]"),
        ("0171/2345678", "[number]"),
        ("3712.3456", "[number]"),
        ("rele37123456tanpri", "rele[number]tanpri"),
        ("اتصل ٠٧٩١٢٣٤٥٦٧", "اتصل [number]"),
        ("电话13800138000", "电话[number]"),
        ("電話０９０－１２３４－５６７８", "電話[number]"),  # noqa: RUF001
        ("090\u30fc1234\u30fc5678", "[number]"),
        ("0300\u06d4123\u06d44567 or 079\u0640123\u061c 4567", "[number] or [number]"),
        ("3712 -- 3456", "[number]"),
        ("\ufe0f\u20e3".join("37123456"), "[number]"),
        ("+49 171.2345678 or +509 37.123456", "[number] or [number]"),
        ("@सीता_देवी, jose\u0301@example.org", "[handle], [e-mail]"),
        ("2026-03-01 37123456", "2026-03-01 [number]"),
        ("write to ana.p+help@example.org.", "write to [e-mail]."),
        ("help @ana.pierre, 91.9876543210", "help [handle], [number]"),
        ("RT @ana_p: help", "RT [handle]: help"),
        ("see https://t.me/ana_p or wa.me/50937123456", "see [link] or [link]"),
        ("rele 55,50,12,34 oswa 5550*1234 oswa 0555\\123456", "rele [number] oswa [number] oswa [number]"),
        ("07O1 23O 4567 and case 199-13C01234", "[number] and case [number]"),
        ("一三八零零一三八零零零 ③⑦①②③④⑤⑥ ok", "[number] ok"),
        ("555 x 0123 or пример.рф/ana", "[number] or [link]"),
        ("2 000 000 litres", "[number] litres"),
        (
            "at 18.539200, -72.335000 or lat 1.23456 or 18°32'21\"N",
            'at [number] or lat [number] or [number]"N',
        ),
        (
            "to ana.p@ example.org or ana.p @example.org or ana (at) example.org",
            "to [e-mail] or [e-mail] or [e-mail]",
        ),
        ("pay ana@okbank", "pay [e-mail]"),
        ("@\u2068Ana Pierre\u2069 and @~Ana need water", "[handle] and [handle] need water"),
        ("HTTPS://vk.com/ana?id=1 www.ana.example bit.ly/x ana.example.org", "[link] [link] [link] [link]"),
        ("https://www.tiktok.com/@ana.p/video/1 now", "[link] now"),
    ],
)
def test_ways_to_reach_a_person_are_masked(text, expected):
    assert redact(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "We are 120 people at 14 Rue Capois, and need 500,000 litres by 9 a.m. tomorrow",
        "2026-03-01T09:00:00.123+05:30",
        "31/03/2026 09:15",
        "3/1/26, 9:00 AM",
        "13.06.26 21:25:10, 13 March 2026 09:00, 2026年12月31日, 12/03/2026 - 14/03/2026",
        "\u0662\u0660\u0662\u0666/\u0660\u0663/\u0660\u0661",
        "Meet @ the school",
    ],
)
def test_counts_and_dates_are_kept(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        (-72.335987, -72.34),
        ("18,539212", "18.54"),
        ("18.539212 -72.336 0 0", "18.54 -72.34 0 0"),
        ({"latitude": 18.539212, "longitude": 2.5}, '{"latitude": 18.54, "longitude": 2.50}'),
        ("Location: https://maps.google.com/?q=1.234567,2.345678", "Location: [link]"),
        (37123456, "[number]"),
        (37123456.0, "[number]"),
        ("3712.3456", "[number]"),
        ("+509 37.123456", "[number]"),
        ("1.234", "1.234"),
        ("1,500 people, lat:18.539212", "1,500 people, lat:18.54"),
        ("2026-03-01T09:00:00.123456", "2026-03-01T09:00:00.123456"),
        ("March 13,2026", "March 13,2026"),
        (None, None),
    ],
)
def test_a_kept_cell_is_masked_and_its_coordinates_are_rounded(cell, expected):
    assert redact_cell(cell) == expected


def test_predict_writes_a_copy_for_sharing(tmp_path):
    model = reliefbench.start([reliefbench.Code("water", words="water")], words_only=True)
    inbox = tmp_path / "inbox.csv"
    inbox.write_text("name,Text,place\nAna,Water! Call 37123456,Jacmel (ask @ana)\n")
    reliefbench.predict_file(model, inbox, tmp_path / "shared.csv", redact=True, keep=["Place"])
    header, row = (tmp_path / "shared.csv").read_text("utf-8-sig").replace('"', "").splitlines()
    assert header.startswith("text,place,predicted_water,score_water,urgency_score,")
    assert row.startswith("Water! Call [number],Jacmel (ask [handle]),1,")
    with pytest.raises(ReliefbenchError, match=r'no column "plaec" to keep\. Did you mean "place"'):
        reliefbench.predict_file(model, inbox, redact=True, keep=["plaec"])
