"""The checked mode: with NUMBA_BOUNDSCHECK=1, a load or store of lanes may raise IndexError.

Lanes may run past the end of an array into its padding, which the array itself knows nothing of.
So an access outside the array is put to Python, which finds the allocation behind it.
"""

import ctypes
from typing import Any

import llvmlite.binding
from llvmlite import ir
from numba.core import cgutils

_SYMBOL = "discern_is_allocated"  # a name, unlike an address, stays right in a cached kernel


@ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_size_t, ctypes.c_size_t)
def _is_allocated(parent: int | None, first: int, end: int) -> bool:
    if not parent:  # A kernel made the array, and such have no padding.
        return False
    array = ctypes.cast(parent, ctypes.py_object).value
    while hasattr(array.base, "ctypes"):
        array = array.base
    return array.ctypes.data <= first and end <= array.ctypes.data + array.nbytes


llvmlite.binding.add_symbol(_SYMBOL, ctypes.cast(_is_allocated, ctypes.c_void_p).value)


def check_access(context: Any, builder: Any, array: Any, at: Any, count: int) -> None:
    """Emit the check that `count` elements from a position are allocated."""
    end = builder.add(at, at.type(count))
    outside = builder.or_(
        builder.icmp_signed("<", at, at.type(0)), builder.icmp_signed(">", end, array.nitems)
    )
    with builder.if_then(outside, likely=False):
        parent = builder.bitcast(array.parent, cgutils.voidptr_t)
        limits = [builder.ptrtoint(builder.gep(array.data, [i]), at.type) for i in (at, end)]
        kind = ir.FunctionType(ir.IntType(32), [parent.type, at.type, at.type])
        function = cgutils.get_or_insert_function(builder.module, kind, _SYMBOL)
        with builder.if_then(cgutils.is_null(builder, builder.call(function, [parent, *limits]))):
            message = f"{count} lanes are out of bounds in {context.fndesc.qualname}"
            context.call_conv.return_user_exc(builder, IndexError, (message,))
