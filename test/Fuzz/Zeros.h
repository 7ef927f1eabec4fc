// Gives a fuzzed plan inputs of zeros, so that it can run.

#pragma once

#include "dagplan/Runtime/Core/Job.h"

namespace dagplan::fuzz {

/// Sets every input, for a run of `steps` steps.
inline void giveZeros(runtime::Job &job, int64_t steps) {
  for (runtime::Rank *rank : job.ranks())
    for (const format::Input &input : rank->plan().inputs) {
      const format::Buffer &buffer = rank->plan().buffers[input.buffer];
      Array zeros{buffer.dtype, buffer.shape};
      if (input.role == "stream")
        zeros.shape.insert(zeros.shape.begin(), steps);
      zeros.bytes.resize(checkedBytes(zeros.dtype, zeros.shape).value_or(0));
      rank->setInput(input.name, zeros.view());
    }
}

} // namespace dagplan::fuzz
