"""Follows a page as a reader would: follow.py PAGE BUILD FOLDER LANGUAGE...

Shell blocks share one shell. A Python block is saved if its first line is a comment with a file's
name, and otherwise run. A text block has lines that the block before it prints, in which "..."
stands for anything. With the word "first" among the languages, only the first block is followed.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

page, build, folder = map(Path, sys.argv[1:4])
shutil.rmtree(folder, ignore_errors=True)
shutil.copytree(Path(__file__).resolve().parents[3] / "examples", folder / "examples")
(folder / "build").mkdir()
for name in "bin", "lib", "python":
    (folder / "build" / name).symlink_to(build / name)

MPI = {
    f"OMPI_{name}": "1"
    for name in ("ALLOW_RUN_AS_ROOT", "ALLOW_RUN_AS_ROOT_CONFIRM", "MCA_rmaps_base_oversubscribe")
}
END = "--- end of a block ---"
script, expected = ["set -e -o pipefail"], []
is_followed = False
for language, text in re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.M | re.S):
    if language == "text" and not is_followed:
        continue
    is_followed = language in sys.argv[4:]
    if not is_followed:
        continue
    if language == "text":
        expected[-1] = text.splitlines()
        continue
    if "first" in sys.argv[4:] and expected:
        break
    if language == "sh":
        # These are what runs this test.
        script.append(re.sub(r"^scripts/.*", "", text, flags=re.M))
    elif name := re.match(r"# (\S+\.py)\n", text):
        script.append(f"printf %s {shlex.quote(text)} > {name[1]}")
    else:
        script.append(f"python3 -c {shlex.quote(text)}")
    script.append(f"echo {END}")
    expected.append([])

done = subprocess.run(
    ["bash", "-c", "\n".join(script)],
    cwd=folder,
    env=os.environ | MPI | {"DAGPLAN_CACHE": str(folder / "cache")},
    stdin=subprocess.DEVNULL,
    stdout=subprocess.PIPE,
    stderr=subprocess.STDOUT,
    text=True,
)
print(done.stdout)
assert done.returncode == 0 and expected


def squeezed(text):
    return " ".join(text.split())


for lines, output in zip(expected, done.stdout.split(END)[:-1], strict=True):
    printed = list(map(squeezed, output.splitlines()))
    for line in lines:
        pattern = ".*".join(map(re.escape, squeezed(line).split("...")))
        assert any(re.fullmatch(pattern, each) for each in printed), f"not printed: {line}"
