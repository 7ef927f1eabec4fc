#include "Task.h"

namespace dagplan::runtime {
namespace {

class WaitTask final : public Task {
public:
  WaitTask(Mailbox &mailbox, int64_t message)
      : mailbox(mailbox), message(message) {}

  bool run(int64_t step) override { return mailbox.finish(message, step); }

private:
  Mailbox &mailbox;
  int64_t message;
};

} // namespace

std::unique_ptr<Task> makeTask(const TaskContext &context,
                               const format::Start &start) {
  return makeTaskOf([&mailbox = context.mailbox, start](int64_t step) {
    mailbox.start(start.message, step);
  });
}

std::unique_ptr<Task> makeTask(const TaskContext &context,
                               const format::Wait &wait) {
  return std::make_unique<WaitTask>(context.mailbox, wait.message);
}

} // namespace dagplan::runtime
