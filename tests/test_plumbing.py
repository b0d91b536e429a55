import pytest

from masthead.files import written_aside
from masthead.overlap import map_ahead


def test_a_failed_write_leaves_the_previous_file_and_no_litter(tmp_path):
    path = tmp_path / "model.onnx"
    path.write_text("whole")
    with pytest.raises(OSError, match="full"), written_aside(path) as aside:
        aside.write_text("ha")
        raise OSError("disk full")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("model.onnx", "whole")]


def test_map_ahead_keeps_order_reads_little_ahead_and_loses_nothing_to_an_error():
    read, results = [], []

    def items():
        for number in range(50):
            read.append(number)
            yield number
        raise ValueError("cut short")

    with pytest.raises(ValueError, match="cut short"):
        for result in map_ahead(lambda number: -number, items(), threads=2):
            results.append(result)
            assert len(read) - len(results) <= 3
    assert results == [-number for number in range(50)]
