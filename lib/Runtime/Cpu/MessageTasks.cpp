// The Start and Wait actions on a CPU, with the packing and unpacking of their
// arrays.

#include "Task.h"

using namespace dagplan::format;

namespace dagplan::runtime {
namespace {

/// The copies between a message's arrays and its staging buffers, which run
/// before a send starts or after a receive ends. The list is empty unless the
/// message's direction is `when`.
class Conversions {
public:
  Conversions(const TaskContext &context, int64_t index, Direction when)
      : messages(context.messages) {
    const Message &message = context.plan.messages[index];
    if (message.direction != when)
      return;
    for (const MessagePart &part : message.parts) {
      const Transfer &record = transferOf(context.plan, part);
      const Layout &own = context.plan.buffers[part.array].layout;
      const Layout &staged = record.staging.layout;
      if (when == Direction::Send && record.staging.fill == Fill::Copy)
        list.push_back({{record.dtype, record.shape, own, staged},
                        context.memory[part.array],
                        context.memory[part.staged]});
      else if (when == Direction::Receive && part.staged != part.array)
        list.push_back({{record.dtype, record.shape, staged, own},
                        context.memory[part.staged],
                        context.memory[part.array]});
    }
  }

  void run(int64_t step) const {
    for (const auto &[converter, from, to] : list)
      messages.convert(converter, from.at(step), to.at(step));
  }

private:
  struct Conversion {
    LayoutConverter converter;
    const Address &from, &to;
  };

  RankMessages &messages;
  std::vector<Conversion> list;
};

class WaitTask final : public Task {
public:
  WaitTask(const TaskContext &context, int64_t message)
      : messages(context.messages), message(message),
        unpacking(context, message, Direction::Receive) {}

  bool run(int64_t step) override {
    if (!messages.finish(message))
      return false;
    unpacking.run(step);
    return true;
  }

private:
  RankMessages &messages;
  int64_t message;
  Conversions unpacking;
};

} // namespace

std::unique_ptr<Task> makeTask(const TaskContext &context, const Start &start) {
  return makeTaskOf([&messages = context.messages, start,
                     packing = Conversions(context, start.message,
                                           Direction::Send)](int64_t step) {
    packing.run(step);
    messages.start(start.message);
  });
}

std::unique_ptr<Task> makeTask(const TaskContext &context, const Wait &wait) {
  return std::make_unique<WaitTask>(context, wait.message);
}

} // namespace dagplan::runtime
