import pytest

import reliefbench
from reliefbench.errors import ReliefbenchError
from reliefbench.triage.redaction import redact


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("call +509 3712-3456 now", "call [phone] now"),
        ("call 37123456.", "call [phone]."),
        ("tel:(555) 010-9999, thanks", "tel:[phone], thanks"),
        ("06.12.34.56.78 or 0803 123 4567", "[phone] or [phone]"),
        ("0171/2345678", "[phone]"),
        ("3712.3456", "[phone]"),
        ("rele37123456tanpri", "rele[phone]tanpri"),
        ("اتصل ٠٧٩١٢٣٤٥٦٧", "اتصل [phone]"),
        ("电话13800138000", "电话[phone]"),
        ("電話０９０－１２３４－５６７８", "電話[phone]"),  # noqa: RUF001
        ("090\u30fc1234\u30fc5678", "[phone]"),
        ("0300\u06d4123\u06d44567 or 079\u0640123\u061c 4567", "[phone] or [phone]"),
        ("3712 -- 3456", "[phone]"),
        ("\ufe0f\u20e3".join("37123456"), "[phone]"),
        ("+49 171.2345678 or +509 37.123456", "[phone] or [phone]"),
        ("@सीता_देवी, jose\u0301@example.org", "[handle], [e-mail]"),
        ("2026-03-01 37123456", "2026-03-01 [phone]"),
        ("write to ana.p+help@example.org.", "write to [e-mail]."),
        ("help @ana.p, 91.9876543210", "help [handle], [phone]"),
        ("RT @ana_p: help", "RT [handle]: help"),
        ("see https://t.me/ana_p or wa.me/50937123456", "see [handle] or [handle]"),
    ],
)
def test_ways_to_reach_a_person_are_masked(text, expected):
    assert redact(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "We are 120 people at 14 Rue Capois, and need 1,500,000 litres",
        "2026-03-01T09:00:00.123+05:30",
        "31/03/2026 09:15",
        "3/1/26, 9:00 AM",
        "We are at 18.539200, -172.335000",
        "Meet @ the school",
    ],
)
def test_counts_dates_and_coordinates_are_kept(text):
    assert redact(text) == text


def test_predict_writes_a_copy_for_sharing(tmp_path):
    model = reliefbench.start([reliefbench.Code("water", words="water")], words_only=True)
    inbox = tmp_path / "inbox.csv"
    inbox.write_text("name,Text,place\nAna,Water! Call 37123456,Jacmel (ask @ana)\n")
    reliefbench.predict_file(model, inbox, tmp_path / "shared.csv", redact=True, keep=["Place"])
    header, row = (tmp_path / "shared.csv").read_text("utf-8-sig").replace('"', "").splitlines()
    assert header == "text,place,predicted_water,score_water"
    assert row.startswith("Water! Call [phone],Jacmel (ask [handle]),1,")
    with pytest.raises(ReliefbenchError, match=r'no column "plaec" to keep\. Did you mean "place"'):
        reliefbench.predict_file(model, inbox, redact=True, keep=["plaec"])
