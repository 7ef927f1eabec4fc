# RUN: env PYTHONPATH=%S/Inputs:%S/../Inputs python3 %s %build
"""The Debian package names what it needs, and works when it is unpacked."""

import os
import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from graphs import call
from installation import try_out

build = Path(sys.argv[1])
with TemporaryDirectory() as folder:
    os.umask(0o077)
    call("cpack", "--config", build / "CPackConfig.cmake", "-B", folder)
    version = call("dagplan", "--version").stdout.split()[1]
    (package,) = Path(folder).glob(f"dagplan_{version}_*.deb")

    depends = call("dpkg-deb", "--field", package, "Depends").stdout
    names = set(re.findall(r"(?:^|, )([^ ,\n]+)", depends))
    assert {"libc6", "libllvm22", "libmlir-22", "libxxhash0", "libzip4"} <= names, depends
    assert not re.search("-dev|mpi|cuda|clang|python", depends), depends

    for entry in call("dpkg-deb", "--contents", package).stdout.splitlines():
        assert re.match(r"(.rwxr-xr-x|-rw-r--r--) root/root", entry), entry

    call("dpkg-deb", "--extract", package, Path(folder, "root"))
    assert [path.name for path in Path(folder, "root").iterdir()] == ["usr"]
    try_out(Path(folder, "root/usr"), build)
