"""Lagrange elements on the unit triangle and tetrahedron, with equally spaced nodes.

Such nodes and a basis of monomials are accurate enough up to about order 6.
"""

import itertools
from math import factorial, prod
from typing import Any

import numpy as np
from numpy.typing import NDArray


class Simplex:
    def __init__(self, dimensions: int, order: int) -> None:
        points = itertools.product(range(order + 1), repeat=dimensions)
        # These points are both the nodes times the order, and the exponents of the monomials.
        self.lattice = np.array([point for point in points if sum(point) <= order])
        self.order = order
        self.dimensions = dimensions
        self.coefficients = np.linalg.inv(self.monomials(self.lattice))

    def monomials(self, exponents: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(np.prod((self.lattice[:, None] / self.order) ** exponents, axis=2))

    def barycentric(self) -> NDArray[Any]:
        """Returns each node's weights of the vertices, times the order."""
        return np.column_stack([self.order - self.lattice.sum(axis=1), self.lattice])

    def mass(self) -> NDArray[Any]:
        def integral(exponents: NDArray[Any]) -> float:
            return prod(map(factorial, exponents)) / factorial(exponents.sum() + self.dimensions)

        moments = np.array([[integral(a + b) for a in self.lattice] for b in self.lattice])
        return np.asarray(self.coefficients.T @ moments @ self.coefficients)

    def derivatives(self) -> NDArray[Any]:
        """Returns for each axis the matrix from nodal values to those of the derivative."""
        slopes = [
            self.lattice[:, axis] * self.monomials(np.maximum(self.lattice - unit, 0))
            for axis, unit in enumerate(np.eye(self.dimensions, dtype=int))
        ]
        return np.asarray(np.stack(slopes) @ self.coefficients)

    def face_nodes(self) -> NDArray[Any]:
        """Face f lies opposite vertex f. Its nodes are in the order of a Simplex of its own."""
        numbers = {tuple(weights): k for k, weights in enumerate(self.barycentric())}
        face = Simplex(self.dimensions - 1, self.order).barycentric()
        return np.array(
            [
                [numbers[tuple(weights)] for weights in np.insert(face, f, 0, axis=1)]
                for f in range(self.dimensions + 1)
            ]
        )
