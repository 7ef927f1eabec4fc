#include "Task.h"

using namespace dagplan::format;

namespace dagplan::runtime {
namespace {

/// Between the arrays of a message and its staging buffers: before a send
/// starts, or after a receive ends.
class Conversions {
public:
  Conversions(const TaskContext &context, int64_t index, Direction when)
      : mailbox(context.mailbox) {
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
      mailbox.convert(converter, from.at(step), to.at(step));
  }

private:
  struct Conversion {
    LayoutConverter converter;
    const Address &from, &to;
  };

  Mailbox &mailbox;
  std::vector<Conversion> list;
};

class WaitTask final : public Task {
public:
  WaitTask(const TaskContext &context, int64_t message)
      : mailbox(context.mailbox), message(message),
        unpacking(context, message, Direction::Receive) {}

  bool run(int64_t step) override {
    if (!mailbox.finish(message))
      return false;
    unpacking.run(step);
    return true;
  }

private:
  Mailbox &mailbox;
  int64_t message;
  Conversions unpacking;
};

} // namespace

std::unique_ptr<Task> makeTask(const TaskContext &context, const Start &start) {
  return makeTaskOf([&mailbox = context.mailbox, start,
                     packing = Conversions(context, start.message,
                                           Direction::Send)](int64_t step) {
    packing.run(step);
    mailbox.start(start.message);
  });
}

std::unique_ptr<Task> makeTask(const TaskContext &context, const Wait &wait) {
  return std::make_unique<WaitTask>(context, wait.message);
}

} // namespace dagplan::runtime
