"""Products of a few columns of a (columns, rows) array, and solving by Cholesky, for kernels.

These are too small for BLAS to pay, and its threads would change their last bits. Columns go three at a time, so
that each loaded value serves several sums; a last group that is short repeats its final column.
"""

import math

import numpy as np

from winnowlab.core.arrays import Floats, Ints
from winnowlab.core.jit import helper, kernel, summing_helper
from winnowlab.core.lanes import WIDTH, aligned
from winnowlab.learners.softmax import multiply_add

# Rows of a block, which stays in the cache while all its pairs of columns are multiplied.
_BLOCK_ROWS = 512
# A pivot below this share of its diagonal entry is rounding error, as it is for a copy of another column.
LEAST_PIVOT = 1e-13


def aligned_zeros(*shape: int) -> Floats:
    """Zeros that begin on a cache line. Vector loads that straddle two lines take twice as long."""
    size = math.prod(shape)
    return aligned(np.zeros(size + WIDTH))[:size].reshape(shape)


@summing_helper
def dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for position in range(len(a)):
        total += a[position] * b[position]
    return total


@helper
def combine(table: Floats, columns: Ints, factors: Floats, stride: int, out: Floats) -> None:
    """out = the sum of column j times factors[j * stride]. Equal rows get equal bits."""
    last = len(columns) - 1
    for j in range(0, len(columns), 3):
        a, b, c = table[columns[j]], table[columns[min(j + 1, last)]], table[columns[min(j + 2, last)]]
        of_a = factors[j * stride]
        of_b = factors[(j + 1) * stride] if j + 1 <= last else 0.0
        of_c = factors[(j + 2) * stride] if j + 2 <= last else 0.0
        for row in range(len(out)):
            so_far = multiply_add(a[row], of_a, out[row] if j else 0.0)
            out[row] = multiply_add(c[row], of_c, multiply_add(b[row], of_b, so_far))


@summing_helper
def project(table: Floats, columns: Ints, vector: Floats, stride: int, out: Floats) -> None:
    """out[j * stride] = column j times the vector."""
    last = len(columns) - 1
    for j0 in range(0, len(columns), 3):
        j1, j2 = min(j0 + 1, last), min(j0 + 2, last)
        a, b, c = table[columns[j0]], table[columns[j1]], table[columns[j2]]
        of_a = of_b = of_c = 0.0
        for row in range(len(vector)):
            of_a += a[row] * vector[row]
            of_b += b[row] * vector[row]
            of_c += c[row] * vector[row]
        out[j0 * stride], out[j1 * stride], out[j2 * stride] = of_a, of_b, of_c


@helper
def gram(table: Floats, columns: Ints, weights: Floats, out: Floats) -> None:
    """`cross` of the columns with themselves, in the lower triangle only."""
    cross(table, columns, table, columns, weights, True, out)


@summing_helper
def cross(table: Floats, columns: Ints, other: Floats, others: Ints, weights: Floats, lower: bool, out: Floats) -> None:
    """out[i, j] = column i times the other's column j, weighted. `out` needs two spare rows and columns."""
    last, other_last = len(columns) - 1, len(others) - 1
    for i in range(last + 3):
        for j in range(other_last + 3):
            out[i, j] = 0.0
    for start in range(0, len(weights), _BLOCK_ROWS):
        w = weights[start : start + _BLOCK_ROWS]
        for i in range(0, len(columns), 3):
            a0, a1 = table[columns[i], start:], table[columns[min(i + 1, last)], start:]
            a2 = table[columns[min(i + 2, last)], start:]
            for j in range(0, i + 1 if lower else len(others), 3):
                b0, b1 = other[others[j], start:], other[others[min(j + 1, other_last)], start:]
                b2 = other[others[min(j + 2, other_last)], start:]
                s00 = s01 = s02 = s10 = s11 = s12 = s20 = s21 = s22 = 0.0
                for row in range(len(w)):
                    x0, x1, x2 = w[row] * a0[row], w[row] * a1[row], w[row] * a2[row]
                    s00, s01, s02 = s00 + x0 * b0[row], s01 + x0 * b1[row], s02 + x0 * b2[row]
                    s10, s11, s12 = s10 + x1 * b0[row], s11 + x1 * b1[row], s12 + x1 * b2[row]
                    s20, s21, s22 = s20 + x2 * b0[row], s21 + x2 * b1[row], s22 + x2 * b2[row]
                for place, total in enumerate((s00, s01, s02, s10, s11, s12, s20, s21, s22)):
                    out[i + place // 3, j + place % 3] += total


@summing_helper
def factorise(matrix: Floats, size: int) -> None:
    """Turn the lower triangle of the leading block into Cholesky's factor, with reciprocals on its diagonal."""
    for j in range(size):
        pivot_row = matrix[j, :j]
        scale = 1 / math.sqrt(max(matrix[j, j] - dot(pivot_row, pivot_row), LEAST_PIVOT * matrix[j, j], 1e-300))
        matrix[j, j] = scale
        for i in range(j + 1, size):
            matrix[i, j] = (matrix[i, j] - dot(pivot_row, matrix[i])) * scale


@summing_helper
def solve(factor: Floats, right: Floats, out: Floats) -> None:
    size = len(out)
    for i in range(size):
        out[i] = (right[i] - dot(out[:i], factor[i])) * factor[i, i]
    for i in range(size - 1, -1, -1):
        out[i] = value = out[i] * factor[i, i]
        row = factor[i]
        for j in range(i):
            out[j] -= row[j] * value


@kernel
def factorise_each(matrices: Floats) -> None:
    """`factorise`, for Python to call on a stack of matrices."""
    for place in range(len(matrices)):
        factorise(matrices[place], matrices.shape[1])


@kernel
def solve_each(factors: Floats, rights: Floats, out: Floats) -> None:
    """`solve`, with one factor for each line of `rights`, or one for all."""
    for place in range(len(rights)):
        solve(factors[place % len(factors)], rights[place], out[place])
