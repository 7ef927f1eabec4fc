"""The unit cube cut into tetrahedra, described as an unstructured mesh would be."""

import itertools

import numpy as np

from .simplex import Simplex


class BoxMesh:
    """Face `f * elements + e` is face f of element e."""

    def __init__(self, cubes: int, element: Simplex) -> None:
        # Each of a cube's six tetrahedra is a walk along edges, from a corner to the opposite one.
        steps = np.eye(3, dtype=int)[list(itertools.permutations(range(3)))]
        walks = np.cumsum(np.insert(steps, 0, 0, axis=1), axis=1)
        corners = np.array(list(itertools.product(range(cubes), repeat=3)))
        vertices = (corners[:, None, None] + walks).reshape(-1, 4, 3)
        # A mesh generator lists vertices in no special order, so that neighbours see their
        # common face turned and mirrored.
        turns = np.array(list(itertools.permutations(range(4))))
        numbers = np.arange(len(vertices))
        vertices = vertices[numbers[:, None], turns[numbers * 7 % 23]]

        self.elements = len(vertices)
        lattice = np.einsum("nv,evx->enx", element.barycentric(), vertices)
        self.nodes = np.moveaxis(lattice, 2, 0) / (cubes * element.order)

        edges = (vertices[:, 1:] - vertices[:, :1]) / cubes
        self.jacobians = np.abs(np.linalg.det(edges))
        # [x, r, e] is the derivative of reference coordinate r along x.
        self.inverse_metric = np.moveaxis(np.linalg.inv(edges), 0, 2)
        first = self.inverse_metric.sum(axis=1, keepdims=True)
        outward = np.concatenate([first, -self.inverse_metric], axis=1).reshape(3, -1)
        lengths = np.linalg.norm(outward, axis=0)
        self.normals = outward / lengths
        self.face_jacobians = lengths.reshape(4, -1) * self.jacobians

        keys = lattice @ (cubes * element.order + 1) ** np.arange(3)
        on_faces = keys[:, element.face_nodes()].swapaxes(0, 1).reshape(4 * self.elements, -1)
        _, names = np.unique(np.sort(on_faces), axis=0, return_inverse=True)
        by_name = np.argsort(names, kind="stable")
        is_pair = names[by_name[1:]] == names[by_name[:-1]]
        a, b = by_name[:-1][is_pair], by_name[1:][is_pair]
        # Each face maps to the face on its other side, or to -1 on the boundary.
        self.opposite = np.full(len(names), -1)
        self.opposite[a], self.opposite[b] = b, a
        # Each node of a face maps to its number on the opposite face.
        self.opposite_nodes = np.argmax(on_faces[:, :, None] == on_faces[self.opposite, None], 2)
