"""The masses of dynamic relaxation. Each bounds a stiffness, so that a unit step is stable."""

import itertools

import numpy as np

from pillarwise.rock.arrays import Floats
from pillarwise.solver.mesh import Mesh

_SHAPE_SHARE = 0.25  # of a full step, which the nodes' own leave room for before they are unstable


def _moduli(mesh: Mesh) -> Floats:
    """Each zone's bulk and shear modulus."""
    moduli = np.array([(b.material.bulk_modulus, b.material.shear_modulus) for b in mesh.boxes])
    return np.asarray(moduli[mesh.box_of].T)


def zone_masses(mesh: Mesh, sizes: Floats) -> Floats:
    """What each zone adds to the mass of a corner (3, zones), on a grid of cells of these `sizes`."""
    bulk, shear = _moduli(mesh)
    inverse = sizes**-2.0
    if mesh.plane:
        inverse[1] = 0
    return np.asarray(mesh.volumes / 2 * np.maximum(3 * bulk * inverse, 2 * shear * inverse.max(0)))


def nodal_mobility(mesh: Mesh) -> Floats:
    """One over the mass (3, nodes); 0 for a node that is not used."""
    share = zone_masses(mesh, mesh.sizes)
    mass = np.zeros((3, len(mesh.original)))
    for corner in itertools.product((0, 1), repeat=3):
        nodes = mesh.corner(*corner)
        mass += [np.bincount(nodes, along, mass.shape[1]) for along in share]
    return np.divide(1, mass, out=mass, where=mass > 0)


def shape_mobility(mesh: Mesh, weights: Floats) -> float:
    """The same for a movement of all the nodes together, each by its weight."""
    bulk, shear = _moduli(mesh)
    corners = weights[[mesh.corner(*corner) for corner in itertools.product((0, 1), repeat=3)]]
    cube = corners.reshape(2, 2, 2, -1)
    steps = np.array([np.square(np.diff(cube, axis=axis)).mean((0, 1, 2)) for axis in range(3)])
    stiffness = (mesh.volumes * (bulk + 4 / 3 * shear)) @ (steps / mesh.sizes**2).sum(0)
    return float(_SHAPE_SHARE / stiffness)
