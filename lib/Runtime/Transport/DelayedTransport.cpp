// A transport that delays sends, so that benchmarks can see how well a plan
// hides latency.

#include "dagplan/Runtime/Transport/Transport.h"

#include "dagplan/Support/Clock.h"

namespace dagplan::runtime {
namespace {

class DelayedTransport final : public Transport {
public:
  DelayedTransport(std::unique_ptr<Transport> inner, double seconds)
      : inner(std::move(inner)), seconds(seconds) {}

  int64_t open(const Route &route) override {
    ends.push_back({route.direction == format::Direction::Send});
    held.reserve(ends.capacity());
    return inner->open(route);
  }

  void start(int64_t handle) override {
    if (!ends[handle].sends)
      return inner->start(handle);
    ends[handle].heldSince = Clock::now();
    held.push_back(handle);
  }

  void progress() override {
    std::erase_if(held, [&](int64_t handle) {
      std::optional<Clock::time_point> &since = ends[handle].heldSince;
      if (since && secondsSince(*since) < seconds)
        return false;
      since.reset();
      inner->start(handle);
      return true;
    });
    inner->progress();
  }

  std::optional<int64_t> finished(int64_t handle) override {
    return ends[handle].heldSince ? std::nullopt : inner->finished(handle);
  }

  void beginStep() override { inner->beginStep(); }
  bool tryCancelMessages() override { return inner->tryCancelMessages(); }
  void announceFailure(const std::string &reason) override {
    inner->announceFailure(reason);
  }
  std::optional<std::string> failureOfPeer() override {
    return inner->failureOfPeer();
  }

private:
  struct End {
    bool sends;
    std::optional<Clock::time_point> heldSince;
  };

  std::unique_ptr<Transport> inner;
  double seconds;
  std::vector<End> ends;
  std::vector<int64_t> held;
};

} // namespace

std::unique_ptr<Transport> withDelay(std::unique_ptr<Transport> transport,
                                     double seconds) {
  return std::make_unique<DelayedTransport>(std::move(transport), seconds);
}

} // namespace dagplan::runtime
