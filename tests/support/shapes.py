"""Files of geometry, and their upload."""

import io
import itertools
import struct

import numpy as np


def box_triangles(low, high):
    """Two for each face, in the order x-, x+, y-, ..., anticlockwise as seen from outside."""
    ends = np.array([low, high], float)
    triangles = []
    for axis, side in itertools.product(range(3), range(2)):
        square = [(side, u, v) for u, v in ((0, 0), (1, 0), (1, 1), (0, 1))][:: 1 if side else -1]
        a, b, c, d = (ends[np.roll(corner, axis), range(3)] for corner in square)
        triangles += [(a, b, c), (a, c, d)]
    return np.array(triangles)


def binary_stl(triangles):
    """With zero normals, and a header that looks like an ASCII file's."""
    records = (struct.pack("<12x9f2x", *triangle.ravel()) for triangle in triangles)
    return struct.pack("<80sI", b"solid part", len(triangles)) + b"".join(records)


def ascii_stl(*solids):
    """With CRLF, and normals that have nothing to do with the triangles."""
    lines = []
    for triangles in solids:
        lines.append("solid part")
        for triangle in triangles:
            vertices = ("   vertex {:e} {:e} {:e}".format(*corner) for corner in triangle)
            lines += [" facet normal 0 0 -1", "  outer loop", *vertices, "  endloop", " endfacet"]
        lines.append("endsolid part")
    return "\r\n".join([*lines, ""]).encode()


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def upload(daemon, content):
    reply = daemon.post("/v1/files", content)
    assert reply.status in (200, 201), reply.body
    return reply.json()["id"]
