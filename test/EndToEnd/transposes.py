# RUN: python3 %s %t
"""Large transposes are done in blocks, whose edges need not be whole."""

import graphs
from choices import CPUS
from differential.fuzzer import Fuzzer
from differential.large import transposes
from harness import check, seeds

for seed in seeds(12):
    builder = graphs.Builder()
    transposes(Fuzzer(builder, seed))
    check(builder, "--cpu", CPUS[seed % len(CPUS)])
