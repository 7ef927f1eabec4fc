"""Writing small graphs, and calling the tools on them."""

import json
import subprocess
from pathlib import Path


def node(name, op, /, *args, **fields):
    return {"id": name, "op": op, "args": list(args), **fields}


def array(name, shape, dtype="float64", **fields):
    return node(name, "input", shape=list(shape), dtype=dtype, **fields) | {"name": name}


def graph(nodes, outputs=(), **fields):
    return {
        "format": "dagplan.graph",
        "version": 1,
        "nodes": nodes,
        "outputs": {name: name for name in outputs},
        **fields,
    }


def write(path, contents):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(contents))
    return path


def call(*command, stdin=None, status=0):
    done = subprocess.run(
        list(map(str, command)), input=stdin, capture_output=True, text=True, check=False
    )
    assert done.returncode == status, (command, done.returncode, done.stderr[:2000])
    return done


def imported(*arguments):
    return call("dagplan", "import", *arguments).stdout


def refusal(*arguments):
    """The message with which an import fails."""
    done = call("dagplan", "import", *arguments, status=1)
    assert not done.stdout and len(done.stderr.splitlines()) <= 3, done
    return done.stderr
