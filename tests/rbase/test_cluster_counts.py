"""The numbers of centres that Hartigan and Wong's method cannot start from."""

import numpy as np
import pytest

from clustrd_py.rbase.kmeans import kmeans


@pytest.mark.parametrize("count", [1, 4])
def test_one_centre_or_one_for_each_row_is_refused(count):
    x = np.arange(4.0)[:, None]
    with pytest.raises(ValueError, match="at least 2 rows, and fewer than x has"):
        kmeans(x, x[:count])
