from itertools import groupby, product

import numpy as np
import pytest

from masthead import InputError, Reading
from masthead.hull.identity import form_odds, is_caption, is_notice
from masthead.hull.lines import Line, rows_of
from masthead.hull.rules import Rules, read_names
from masthead.hull.spelling import Speller
from masthead.hull.votes import Votes

LETTERS = ["", "P", "p", "I", "1", "2", "D", "0", "-"]


def odds_of(*steps):
    return np.array([[step.get(letter, 0) for letter in LETTERS] for step in steps], np.float32)


PI2D = odds_of({"P": 0.5, "p": 0.5}, {"-": 1}, {"I": 0.9, "1": 0.1}, {"": 1}, {"2": 1}, {"D": 0.8, "0": 0.2})


def best(odds, **rules):
    keys = Speller(LETTERS, Rules(**rules))(odds)
    return max(keys.items(), key=lambda pair: pair[1], default=(None, 0))


def test_a_text_has_the_odds_of_all_its_paths():
    odds, expected = np.random.default_rng(0).dirichlet([4, 4, 4], 3), {}
    for path in product(range(3), repeat=3):
        text = "".join(["", "A", "B"][letter] for letter, _ in groupby(path))
        expected[text] = expected.get(text, 0) + odds[range(3), path].prod()
    del expected[""]
    assert Speller(["", "A", "B"], Rules())(odds) == pytest.approx(expected)


@pytest.mark.parametrize(
    "rules", [{"alphabet": "p0-9"}, {"pattern": r"[a-z]-?\d{3}"}, {"known": ["P 120", "P121"]}]
)
def test_rules_are_applied_before_decoding(rules):
    assert best(PI2D) == ("PI2D", pytest.approx(0.72))
    key, odds = best(PI2D, **rules)
    assert key == "P120" and odds > 0.8


def test_another_vessel_is_not_forced_onto_the_list():
    clear = odds_of({"P": 1}, {"1": 1}, {"2": 0.9999, "0": 0.0001})
    assert best(clear, known=["P10"])[1] < 0.1 and best(clear, known=["DD"]) == (None, 0)


@pytest.mark.parametrize(
    "rules",
    [
        {"pattern": "("},
        {"pattern": ""},
        {"alphabet": "Z-A"},
        {"alphabet": "-"},
        {"known": []},
        {"known": "P1"},
    ],
)
def test_rules_that_allow_nothing_are_refused(rules):
    with pytest.raises(InputError):
        Rules(**rules)


@pytest.mark.parametrize(
    "rules",
    [{"pattern": each} for each in (r"P-\d+", r"[A-Z][ -]\d{3}", r"P\.\s*[0-9]+")]
    + [{"alphabet": each} for each in ("a-Z0-9", "A\u2013Z0\u20139", r"[A-Z\d]")]
    + [{"known": [1001, "p 120"]}],
)
def test_rules_as_people_type_them(rules):
    assert Rules(**rules).allow("P120") and not Rules(**rules).allow("江120")


def test_a_list_of_names_as_people_save_it(tmp_path):
    (path := tmp_path / "fleet.csv").write_text(
        '\ufeff# ours\r\n"Hope, Faith",\r\n\r\n 江渝9号 \r\nPilot #2', newline=""
    )
    assert read_names(path, None) == ["Hope, Faith", "江渝9号", "Pilot #2"]
    path.write_text("P120;211234560\n")
    with pytest.raises(InputError, match="line 1 has several columns"):
        read_names(path, None)


def test_identities_go_before_other_text():
    assert form_odds("豫信货16859") > form_odds("宜昌") and form_odds("P120") > form_odds("PI20") > form_odds(
        "PI2D"
    )
    assert all(map(is_notice, ["POLICECOASTGHARD", "KÜSTENWACHE", "8M", "CAMERA01", "安全第一", "重庆"]))
    assert not any(map(is_notice, ["GUARDIAN", "COASTER", "宜昌渔政", "P120", "SARAH"]))
    assert all(map(is_caption, ["2027-01-04", "12:00:07", "© A. Smith"])) and not is_caption("SPN-15")


def test_spaced_characters_join_and_the_row_below_does_not():
    name, port = (
        [Line(x, 100 + x / 10, 40, 40, 0, 1) for x in (0, 110, 220)],
        [Line(x, 190, 40, 40, 0, 1) for x in (50, 160)],
    )
    assert rows_of([*port, *name[::-1], Line(900, 190, 40, 40, 0, 1)]) == [name, port]


def test_frames_outvote_a_misreading_and_sister_ships_stay_apart():
    votes = Votes()
    for frame, text in enumerate(["P128", "P120", "P120", "P120", "P128", "P120"]):
        votes.add(
            [Reading(text, 0.9, (frame, 0, 50 + frame, 20)), Reading("P121", 0.8, (0, 60, 50, 80))],
            frame / 25,
        )
    assert {reading.text: reading.box[0] for reading in votes.standing(0.3)} == {"P120": 5, "P121": 0}
    assert not votes.is_due(0.3) and votes.is_due(0.8) and votes.standing(3) == []
