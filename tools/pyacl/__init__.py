"""A ctypes binding of the AscendCL runtime and the aclnn operators.

Prototypes come from the installed headers, so a new operator needs no code here. Device memory is
reached only through aclrtMemcpy and aclrtMemset.

    with Device(Library()) as device, device.upload(np.float32([1, 2, 4])) as buffer:
        device.run("InplaceReciprocal", Tensor(buffer.address, dtypes.FLOAT32, (3,)))
        print(buffer.read().view(np.float32))
"""

from . import dtypes
from .arguments import Scalar, Tensor
from .call import Call, Executor
from .device import Device
from .dtypes import DType
from .headers import Headers, Parameter, Prototype
from .library import AclError, Library, installed_tree
from .memory import Buffer

__all__ = [
    "AclError",
    "Buffer",
    "Call",
    "DType",
    "Device",
    "Executor",
    "Headers",
    "Library",
    "Parameter",
    "Prototype",
    "Scalar",
    "Tensor",
    "dtypes",
    "installed_tree",
]
