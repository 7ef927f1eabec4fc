# RUN: python3 %s %S/../../python
"""The package's modules import each other in no cycle, not even inside functions or for typing.

The one exception is that the functions behind the methods of `Array` name it in their annotations.
"""

import ast
import sys
from graphlib import TopologicalSorter
from pathlib import Path

top = Path(sys.argv[1])
modules = {
    ".".join(path.relative_to(top).with_suffix("").parts).removesuffix(".__init__"): path
    for path in top.glob("dagplan/**/*.py*")
    if path.suffix != ".pyc"
}
ARRAY = "from dagplan.array.core import Array\n"


def imports_of(path):
    text = path.read_text().replace(f"if TYPE_CHECKING:\n    {ARRAY}", "")
    for node in ast.walk(ast.parse(text.replace(ARRAY, "") if path.suffix == ".pyi" else text)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in modules else node.module for name in names)


graph = {name: modules.keys() & imports_of(path) for name, path in modules.items()}
assert "dagplan.context.contexts" in graph["dagplan.adapters"]
TopologicalSorter(graph).prepare()
