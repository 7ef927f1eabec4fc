# RUN: python3 %s %t
"""What NumPy writes is read, what is written NumPy reads, and damage is refused."""

import io
import sys
import zipfile

import numpy as np
from graphs import call
from jobs import Job

job = Job(sys.argv[1], 1)
for code in ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f4", "f8", "c8", "c16"]:
    value = (np.arange(24).reshape(2, 3, 4) % 7).astype(code)
    job.output(job.input(0, value * (1 + 2j) if code[0] == "c" else value))
for value in (np.array(2.5), np.zeros((3, 0))):
    job.output(job.input(0, value))
job.plan()
arrays, path = job.inputs[0], job.folder / "in/rank0.npz"


def npy(value, version=None):
    stream = io.BytesIO()
    np.lib.format.write_array(stream, value, version)
    return stream.getvalue()


def write_entries(**changed):
    with zipfile.ZipFile(path, "w") as archive:
        for name, value in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as entry:
                entry.write(changed.get(name, npy(value)))


def refused(words):
    errors = call(*job.command(), status=1).stderr
    assert words in errors and str(path) in errors, errors
    assert written == (job.folder / "out/rank0.npz").read_bytes()


job.run()
written = (job.folder / "out/rank0.npz").read_bytes()
swapped = {k: v.astype(v.dtype.newbyteorder(), order="F") for k, v in arrays.items()}
np.savez_compressed(path, unasked=np.array([{}]), **swapped)
job.run()
assert written == (job.folder / "out/rank0.npz").read_bytes()
write_entries(
    in0=npy((arrays["in0"] * np.uint8(6)).view(bool)),
    in1=npy(arrays["in1"], (2, 0)),
    in2=npy(arrays["in2"], (3, 0)),
)
job.run()
assert written == (job.folder / "out/rank0.npz").read_bytes()

sound = npy(arrays["in1"])
for entry, words in [
    (npy(np.array([{}])), "Python objects"),
    (npy(np.zeros(2, "f2")), "dtype '<f2' is not supported"),
    (npy(np.zeros(2, [("a", "i1")])), "structured"),
    (npy(arrays["in2"]), "found shape [2, 3, 4] and dtype int16"),
    (sound[:-1], "does not match the size"),
    (sound[:40], "cut short"),
    (sound.replace(b"(2, 3, 4), }" + b" " * 14, b"(2, 3, 400000000000000), }"), "does not match"),
    (sound.replace(b"shape", b"shope"), "header is damaged"),
    (sound.replace(b"NUMPY\1\0", b"NUMPY\1\1"), "version 1.1"),
    (b"not an array", "not in .npy format"),
]:
    write_entries(in1=entry)
    refused(words)

write_entries()
whole = path.read_bytes()
path.write_bytes(whole.replace(sound, sound[:-1] + b"\x7f"))
refused("CRC error")
path.write_bytes(whole[:-30])
refused("cannot open it as an .npz")
np.savez(path)
refused("input 'in0' (bool[2, 3, 4]) is missing")

write_entries()
job.fields[0]["outputs"] = {"u": "n0", "u.npy": "n1"}
job.plan()
assert 'named "u": NumPy would also' in call(*job.command(), status=1).stderr
