// The Copy, Update and Check actions on a CPU.

#include "Task.h"

#include "Runtime/Core/UpdateGeometry.h"
#include "dagplan/Support/Fail.h"

#include <cstring>

using namespace dagplan::format;

namespace dagplan::runtime {
namespace {

/// Reads the first row of an update. A uint64 that is too large for the result
/// comes out negative, and so is refused.
int64_t loadStart(const char *address, const UpdateGeometry &geometry) {
  uint64_t bits = 0;
  std::memcpy(&bits, address, geometry.startBytes);
  return static_cast<int64_t>(bits << geometry.bitsAboveSign) >>
         geometry.bitsAboveSign;
}

} // namespace

std::unique_ptr<Task> makeTask(const TaskContext &context, const Copy &copy) {
  const Buffer &source = context.plan.buffers[copy.from];
  const Buffer &target = context.plan.buffers[copy.to];
  if (source.layout != target.layout)
    return makeTaskOf(
        [&messages = context.messages, &from = context.memory[copy.from],
         &to = context.memory[copy.to],
         converter = LayoutConverter(source.dtype, source.shape, source.layout,
                                     target.layout)](int64_t step) {
          messages.convert(converter, from.at(step), to.at(step));
        });
  return makeTaskOf(
      [&workers = context.workers, &from = context.memory[copy.from],
       &to = context.memory[copy.to], bytes = byteSize(target)](int64_t step) {
        workers.copy(to.at(step), from.at(step), bytes);
      });
}

std::unique_ptr<Task> makeTask(const TaskContext &context,
                               const Update &update) {
  return makeTaskOf(
      [&memory = context.memory, &update,
       log = context.scanner ? context.scanner->logOf(update) : nullptr,
       geometry = UpdateGeometry(context.plan, update)](int64_t step) {
        int64_t extent = geometry.extent, count = geometry.count;
        int64_t rowBytes = geometry.rowBytes;
        int64_t start = loadStart(memory[update.start].at(step), geometry);
        if (start < 0 || start > extent - count)
          geometry.refuse(start);
        char *to = memory[update.array].at(step) + start * rowBytes;
        const char *from = memory[update.rows].at(step);
        if (log)
          log->record(memory[update.array].at(step), from, start);
        for (int64_t block = 0; block < geometry.blocks; ++block)
          std::memmove(to + block * extent * rowBytes,
                       from + block * count * rowBytes, count * rowBytes);
      });
}

std::unique_ptr<Task> makeTask(const TaskContext &context, const Check &check) {
  return makeTaskOf(
      [&check, &failed = context.memory[check.failed],
       bytes = byteSize(context.plan.buffers[check.failed])](int64_t step) {
        if (std::memchr(failed.at(step), 1, bytes))
          fail(check.message);
      });
}

} // namespace dagplan::runtime
