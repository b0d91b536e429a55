import numpy as np

from masthead.training.quantize import round_together


def test_edge_filters_rounded_together_stay_quiet_on_plain_sky():
    rng = np.random.default_rng(0)
    filters = rng.normal(0, 12, (32, 108))
    sky = rng.uniform(0.3, 1, (2000, 1)) + rng.normal(0, 0.01, (2000, 108))
    rounded = round_together(filters, sky)
    assert (rounded == rounded.round()).all() and np.abs(rounded).max() <= 64
    assert np.abs(sky @ (rounded - filters).T).mean() < np.abs(sky @ (filters.round() - filters).T).mean() / 4
