"""A test format for lit under which a skipped test fails, unless it is known to be skipped."""

import lit.formats
import lit.Test


class StrictShTest(lit.formats.ShTest):
    def __init__(self, may_skip):
        super().__init__()
        self.may_skip = tuple(may_skip)

    def execute(self, test, lit_config):
        result = super().execute(test, lit_config)
        name = "/".join(test.path_in_suite)
        if result.code == lit.Test.UNSUPPORTED and not name.startswith(self.may_skip):
            return lit.Test.Result(lit.Test.FAIL, f"The test was skipped: {result.output}")
        return result
