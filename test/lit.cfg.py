# lit defines `config` and `lit_config`.
# ruff: noqa: F821
import os

import lit.formats

build = os.path.abspath(lit_config.params["build"])

config.name = "dagplan"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".py", ".test"]
config.excludes = ["Inputs", "lit.cfg.py", "unit"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(build, "test")
config.environment["PATH"] = os.pathsep.join(
    [os.path.join(build, "bin"), lit_config.params["llvm"], os.environ["PATH"]]
)
config.environment["PYTHONPATH"] = os.path.join(config.test_source_root, "Inputs")
