"""As much of CuPy as the GPU check uses, on the stand-in. `FAKE_CUPY` names a fault to have."""

import os

import driver
import numpy as np
from foreign import Consumer, Producer

FAULT = os.environ.get("FAKE_CUPY")
_stream = driver.stream()


class Array:
    """Reads a capsule's memory on its own stream, and lends that same memory."""

    def __init__(self, lender):
        self.consumer = Consumer(lender, _stream, stream=_stream, max_version=(1, 0))
        self.producer = Producer(np.zeros(lender.shape), stream=_stream)
        self.producer.owns_memory = False
        if FAULT != "copy":
            self.producer.tensor.data = self.consumer.address

    def __dlpack_device__(self):
        return 2, 0

    def __dlpack__(self, **request):
        return self.producer.__dlpack__(**request)

    def __mul__(self, factor):
        product = Producer(np.array(self.tolist()) * (1 if FAULT == "value" else factor))
        product.owns_memory = False
        return product

    def tolist(self):
        return self.consumer.values()


def ones(size):
    if FAULT == "driver":
        raise RuntimeError("the driver is too old")
    return np.ones(size)


from_dlpack = Array
