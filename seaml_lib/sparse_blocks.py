"""A sparse matrix times a block of vectors, with the block's rows held in vector registers.

These products are nearly all of the time that Newton-Lanczos spends on text. SciPy's routine pays for a short
loop at every stored entry, and so does a plain numba loop; one vector instruction of fixed width does not.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.extending import intrinsic

from seaml_lib.linalg import Array

_ROW_BYTES = 64  # one cache line


def _compile_add_row(_: Any, target: Any, i: Any, factor: Any, source: Any, j: Any) -> Any:
    """target[i] += factor * source[j], for C-ordered arrays of one float type with rows of _ROW_BYTES."""
    width = 8 * _ROW_BYTES // target.dtype.bitwidth

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = ir.VectorType(context.get_value_type(signature.args[2]), width)

        def row(array: int, index: int) -> Any:
            data = context.make_array(signature.args[array])(context, builder, arguments[array]).data
            return builder.gep(builder.bitcast(data, vector.as_pointer()), [arguments[index]])

        factors = ir.Constant(vector, None)
        for lane in range(width):
            factors = builder.insert_element(factors, arguments[2], ir.IntType(32)(lane))
        added = builder.fmul(factors, builder.load(row(3, 4), align=4))
        builder.store(builder.fadd(builder.load(row(0, 1), align=4), added), row(0, 1), align=4)

    return types.void(target, types.intp, target.dtype, source, types.intp), generate


_add_row: Any = intrinsic(_compile_add_row)  # numba supplies the first argument


@njit(cache=True)
def _multiply(indptr: Array, indices: Array, data: Array, panel: Array, out: Array, transpose: bool) -> None:
    for row in range(len(indptr) - 1):
        for entry in range(np.uintp(indptr[row]), np.uintp(indptr[row + 1])):
            if transpose:
                _add_row(out, indices[entry], data[entry], panel, row)
            else:
                _add_row(out, row, data[entry], panel, indices[entry])


def multiply(X: Any, block: Array, *, transpose: bool = False, dtype: Any = np.float64) -> Array:
    """X @ block, or X.T @ block, for a CSR matrix, computed in the precision ``dtype``."""
    inner, size = X.shape if transpose else X.shape[::-1]
    width = _ROW_BYTES // np.dtype(dtype).itemsize
    product, panel = np.empty((size, block.shape[1])), _aligned_zeros(inner, width, dtype)
    for start in range(0, block.shape[1], width):
        count, out = min(width, block.shape[1] - start), _aligned_zeros(size, width, dtype)
        panel[:, :count] = block[:, start : start + count]
        _multiply(X.indptr, X.indices, X.data, panel, out, transpose)
        product[:, start : start + count] = out[:, :count]
    return product


def _aligned_zeros(rows: int, width: int, dtype: Any) -> Array:
    """Zeros with each row in a cache line of its own."""
    buffer = np.zeros((rows + 1) * width, dtype)
    first = -buffer.ctypes.data % _ROW_BYTES // buffer.itemsize
    return buffer[first : first + rows * width].reshape(rows, width)
