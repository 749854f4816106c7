import pytest
from numpy.testing import assert_allclose

from analytics.ingest import Choices, Source, read
from analytics.prepare.appending import append_upload, new_house
from harness.large_house import large_house, large_upload, write_ukdale


def test_a_span_made_alone_agrees_with_the_whole():
    appended = append_upload(large_house(days=30), *large_upload(range(30, 33)))
    whole = large_house(days=33)
    assert_allclose(appended.usage.energy_wh, whole.usage.energy_wh, rtol=0)


@pytest.mark.parametrize("shuffled", [False, True])
def test_the_text_files_hold_the_same_house(tmp_path, shuffled):
    rows = write_ukdale(tmp_path / "house_1", days=1, shuffled=shuffled)
    sources = [Source(path, f"house_1/{path.name}") for path in (tmp_path / "house_1").iterdir()]
    [recording] = read(sources, Choices())
    house = new_house(recording.channels, recording.blocks, recording.timezone)
    expected = large_house(days=1)
    assert rows == sum(path.read_bytes().count(b"\n") for path in tmp_path.rglob("channel_*"))
    assert house.usage.keys == expected.usage.keys
    assert_allclose(house.usage.energy_wh, expected.usage.energy_wh, rtol=1e-5)
