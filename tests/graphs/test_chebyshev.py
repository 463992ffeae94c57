import numpy as np
import pytest
from numpy.polynomial import Chebyshev
from scipy import sparse

from s2learn.graphs.chebyshev import ChebyshevFilter, Operator


@pytest.mark.parametrize(("near", "far", "peak"), [(0.3, 2, 0), (0.5, -1, 1)])
def test_it_is_the_chebyshev_polynomial_of_the_degree_that_the_gain_allows(near, far, peak):
    values, chebyshev = np.linspace(peak, far, 50), ChebyshevFilter(near, far)
    degree = chebyshev.degree_for(1000, peak)
    gains, higher = (
        chebyshev.of(Operator(sparse.diags_array(values)), n)(np.ones(50))
        for n in (degree, degree + 1)
    )
    np.testing.assert_allclose(gains, Chebyshev.basis(degree, domain=[far, near])(values))
    assert gains[0] <= 1000 < higher[0]
