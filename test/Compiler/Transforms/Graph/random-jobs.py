# RUN: rm -rf %t && python3 %s %t
"""Random jobs get the batches of a naive count, and their parts run to the end.

With one more dependence, which closes a cycle, they are refused.
"""

import random
import re
import sys
from collections import defaultdict
from pathlib import Path

from graphs import array, call, graph, imported, node, write


class Job:
    """Built in an order in which it could run, so it has no cycle."""

    def __init__(self, rng):
        self.nodes = [[array("x", [4])] for _ in range(rng.randint(1, 5))]
        # For each rank's arrays, the tags of all messages that they wait for.
        self.waits = [{"x": set()} for _ in self.nodes]
        self.batches, self.senders = {}, {}
        for k in range(150):
            rank = rng.randrange(len(self.nodes))
            picked = rng.choices(list(self.waits[rank]), k=rng.randint(1, 3))
            if k % 4:
                self.add_map(rank, f"n{k}", picked)
            else:
                self.add_message(rank, rng.randrange(len(self.nodes)), k, picked[0])

    def add_map(self, rank, name, args):
        self.nodes[rank].append(node(name, "map", *args, expr="$0", shape=[4], dtype="float64"))
        self.waits[rank][name] = set().union(*(self.waits[rank][a] for a in args))

    def add_message(self, source, dest, tag, data):
        waits = self.waits[source][data]
        self.batches[tag] = 1 + max((self.batches[t] for t in waits), default=-1)
        self.senders[tag] = source, node(f"s{tag}", "send", data, dest=dest, tag=tag)
        self.nodes[source].append(self.senders[tag][1])
        fields = {"source": source, "tag": tag, "shape": [4], "dtype": "float64"}
        self.nodes[dest].append(node(f"r{tag}", "recv", **fields))
        self.waits[dest][f"r{tag}"] = waits | {tag}

    def close_cycle(self, rng):
        send, name = rng.choice(
            [
                (send, name)
                for tag, (rank, send) in self.senders.items()
                for name, waits in self.waits[rank].items()
                if tag in waits
            ]
        )
        send["args"] = [name]
        return send["tag"]

    def module(self, folder):
        for rank, nodes in enumerate(self.nodes):
            write(folder / f"{rank}.json", graph(nodes, rank=rank, world_size=len(self.nodes)))
        return imported(folder)


def read_parts(text, batches):
    parts = defaultdict(lambda: {"recv": set(), "send": set()})
    pattern = r"dag\.(recv|send) .* tag (\d+) {dag.batch = (\d+) : i64, dag.part = (\d+)"
    for kind, tag, batch, part in re.findall(pattern, text):
        assert int(batch) == batches[int(tag)]
        parts[int(part)][kind].add(int(tag))
    return [parts[k] for k in sorted(parts)]


def run_to_the_end(ranks):
    sent = set()
    while any(ranks):
        ready = [parts for parts in ranks if parts and parts[0]["recv"] <= sent]
        assert ready, "deadlock"
        for parts in ready:
            sent |= parts.pop(0)["send"]
    return sent


for seed in range(12):
    rng = random.Random(seed)
    job, folder = Job(rng), Path(sys.argv[1]) / str(seed)
    module = job.module(folder)
    for mode in ("overlap", "pytato"):
        passes = ["--dagplan-match-messages", f"--dagplan-partition=mode={mode}"]
        ranks = call("dagplan-opt", *passes, stdin=module).stdout.split("dag.rank")[1:]
        assert run_to_the_end([read_parts(r, job.batches) for r in ranks]) == set(job.batches)
    culprit = job.close_cycle(rng)
    refused = call("dagplan-opt", "--dagplan-match-messages", stdin=job.module(folder), status=1)
    assert "transfer_cycle" in refused.stderr and f"sends tag {culprit} " in refused.stderr
