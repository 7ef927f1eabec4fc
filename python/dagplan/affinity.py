"""Notes the processors of this process before the package imports NumPy.

With `OMP_PROC_BIND`, a BLAS that uses OpenMP binds the thread that loads it to one of them.
"""

import os

AT_START = os.sched_getaffinity(0)
