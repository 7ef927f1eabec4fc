# RUN: rm -rf %t && python3 %s %t
"""A graph means the same however it was saved, or is refused with the reason."""

import gzip
import json
import re
import sys
from pathlib import Path

import numpy as np
from graphs import array, call, graph, imported, node, refusal, write

FOLDER = Path(sys.argv[1])
NODES = [
    array("x", [2], label='NaN \\" Infinity'),
    node("c", "constant", value=["nan", "-inf"]),
    node("y", "map", "x", "c", expr=["+", "$0", "$1", "inf"], shape=[2], dtype="float64"),
]
PATH = write(FOLDER / "graph.json", graph(NODES, ["y"]))
TEXT = PATH.read_text()
CLEAN = imported(PATH)


def saved(contents):
    PATH.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
    return PATH


def check_spellings():
    assert "<f64 [nan, -inf]>" in CLEAN and "const.f64[inf]" in CLEAN and "NaN" in CLEAN
    tokens = TEXT.replace('"nan"', "NaN").replace('"-inf"', "-Infinity")
    for variant in [
        "\ufeff" + TEXT,
        json.dumps(json.loads(TEXT), indent=2, sort_keys=True).replace("\n", "\r\n"),
        tokens.replace('"inf"', "Infinity"),
        TEXT.replace("[2]", "[2.0]").replace('"version": 1', '"version": 1.0'),
        TEXT.replace('"op"', '"stored": null, "note": {"a": [1]}, "op"'),
        gzip.compress(TEXT.encode()),
    ]:
        assert imported(saved(variant)) == CLEAN, variant


def check_damage():
    for damaged, cause in [
        ("", "not valid JSON"),
        (TEXT[:-9], "not valid JSON: parse error at line 1"),
        (TEXT + TEXT, "not valid JSON"),
        (TEXT.encode("utf-16"), "save it as UTF-8"),
        (gzip.compress(TEXT.encode())[:-9], "cannot read it"),
        (TEXT.replace('"expr"', '"shape": [], "expr"'), "'shape' appears twice in node 'y'"),
        (TEXT.replace('"$0"', '["neg", ' * 2001 + "1" + "]" * 2001), "more than 2000 deep"),
    ]:
        message = refusal(saved(damaged))
        assert "graph.json" in message and cause in message, message
    assert "absent.json" in refusal(FOLDER / "absent.json")
    (FOLDER / "deep.mlir").write_text("module attributes {a = " + "[" * 100_000)
    assert "brackets nest" in refusal(FOLDER / "deep.mlir")


def check_depth():
    imported(saved(TEXT.replace('"$0"', '["neg", ' * 1990 + '"$0"' + "]" * 1990)))
    chain = [node(f"n{k + 1}", "roll", f"n{k}", shift=1, axis=0) for k in range(100_000)]
    write(PATH, graph([*reversed(chain), array("n0", [2])], ["n100000"]))
    assert "2 of 100001 nodes" in call("dagplan", "analyze", PATH, "--strategy=mpms").stdout


def check_archives():
    matrix = np.arange(6, dtype="int16").reshape(2, 3)
    write(PATH, graph([node("c", "constant", key="m")], data="data.npz"))
    for save, stored in [(np.savez, matrix), (np.savez_compressed, np.asfortranarray(matrix))]:
        save(FOLDER / "data.npz", m=stored)
        assert "<i16 [0, 1, 2, 3, 4, 5]> : tensor<2x3xi16>" in imported(PATH)
    np.savez(FOLDER / "data.npz", other=matrix)
    assert re.search(r"node 'c': .*data.npz", refusal(PATH))


def check_folders():
    job = FOLDER / "job"
    job.mkdir()
    assert "has no .json" in refusal(job)
    write(job / "b.json", graph([], rank=0, world_size=2))
    second = json.dumps(graph([], rank=1, world_size=2))
    (job / "a.json.gz").write_bytes(gzip.compress(second.encode()))
    (job / "._b.json").write_bytes(b"\0\5\26\7")
    assert re.findall(r"dag.rank (\d)", imported(job)) == ["0", "1"]
    assert "also given by" in refusal(job, job / "b.json")
    assert "world_size is 3, but 2" in refusal(job, write(PATH, graph([], rank=2, world_size=3)))


check_spellings()
check_damage()
check_depth()
check_archives()
check_folders()
