"""The part of bench/gpu.py's bundle that runs beside the GPU. It needs only NumPy."""
