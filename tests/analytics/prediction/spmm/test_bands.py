import numpy as np

from analytics.prediction.spmm.bands import BandModel, default_bands, nearest_band


def test_the_papers_band_example():
    bands, history = (0.0, 5.0, 10.0, 30.0), np.array([1.2, 4.3, 12, 19], np.float32)
    assert [bands[i] for i in nearest_band(history, np.array(bands))] == [0, 5, 10, 10]
    model = BandModel.fit(history, bands)
    on, off = np.array([True]), np.array([False])
    assert model.predict(np.float32([0, 5, 10]), on) == [10]
    assert model.predict(np.float32([0, 5, 30]), on) == [30]  # unseen, so the last band
    assert model.predict(np.float32([0, 5, 10]), off) == [0]


def test_default_bands_are_off_power_and_mid_quantiles():
    on = np.arange(100, 261, dtype=np.float32)
    assert default_bands(2.0, on) == (2, 110, 130, 150, 170, 190, 210, 230, 250)
    assert default_bands(None, on[:0]) == (0,)
