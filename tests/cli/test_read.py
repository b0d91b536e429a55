import json

from PIL import Image
from samples import hull_picture, write_video


def test_pictures_and_video_as_json_with_a_bad_file_among_them(masthead, tmp_path):
    Image.fromarray(hull_picture("P120")).save(tmp_path / "船 1.jpg")
    write_video(tmp_path / "b.mp4", [hull_picture("F804")] * 3)
    (tmp_path / "bad.jpg").write_text("no picture")
    result = masthead("read", "船 1.jpg", "bad.jpg", "b.mp4", "--json")
    records = [json.loads(line) for line in result.stdout.splitlines()]
    assert [record["readings"][0]["text"] for record in records] == ["P120"] + ["F804"] * 3
    assert result.returncode == 1 and "bad.jpg" in result.stderr and not (tmp_path / "masthead-out").exists()


def test_a_person_gets_a_table_and_copies_that_are_not_read_again(masthead, tmp_path):
    Image.fromarray(hull_picture("P120")).save(tmp_path / "a.jpg")
    (tmp_path / "fleet.txt").write_text("P 120\nF804\n")
    for _ in range(2):
        result = masthead("read", ".", "--known", "fleet.txt")
        assert result.returncode == 0 and result.stdout.count("P 120") == 1
    assert sorted(path.name for path in (tmp_path / "masthead-out").iterdir()) == [
        "a.read.jpg",
        "a.read.jsonl",
    ]
