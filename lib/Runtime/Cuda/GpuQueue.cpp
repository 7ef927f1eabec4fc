// Queues copies, shares constants, and carries the errors of queued steps to
// the next wait.

#include "dagplan/Runtime/Cuda/GpuQueue.h"

#include "dagplan/Support/Array.h"
#include "dagplan/Support/Fail.h"

#include <algorithm>
#include <utility>

namespace dagplan::runtime::gpu {

using cuda::driver;

std::shared_ptr<GpuQueue> GpuQueue::of(int ordinal) {
  // The table is never destroyed, because jobs may outlive static objects.
  static auto &queues = *new std::map<int, std::weak_ptr<GpuQueue>>;
  static std::mutex tableMutex;
  std::scoped_lock lock(tableMutex);
  std::shared_ptr<GpuQueue> queue = queues[ordinal].lock();
  if (!queue)
    queues[ordinal] = queue = std::make_shared<GpuQueue>(ordinal);
  return queue;
}

// The stream synchronises with the default stream, on which CuPy and PyTorch
// work. What they do to a shared array is then ordered with our reads of it.
GpuQueue::GpuQueue(int ordinal)
    : own(ordinal), work(cuda::makeStream(own, cuda::streamBlocking)),
      memory(own, work.get()) {}

// NOLINTNEXTLINE(bugprone-exception-escape): the driver is loaded by now.
GpuQueue::~GpuQueue() {
  cuda::finishQuietly(own, stream());
  for (const auto &[event, release] : retired)
    release();
}

void GpuQueue::copy(cuda::DevicePointer to, cuda::DevicePointer from,
                    int64_t bytes) {
  if (bytes == 0)
    return;
  cuda::Current current(own);
  driver().memcpyAsync(to, from, bytes, stream());
}

void GpuQueue::copyAndWait(cuda::DevicePointer to, cuda::DevicePointer from,
                           int64_t bytes) {
  if (bytes == 0)
    return;
  cuda::Current current(own);
  driver().memcpyAsync(to, from, bytes, stream());
  driver().streamSynchronize(stream());
}

void GpuQueue::upload(cuda::DevicePointer to, std::span<const char> bytes) {
  constexpr int64_t capacity = 1 << 20, maxStagedBytes = capacity / 4;
  if (bytes.empty() || std::ssize(bytes) > maxStagedBytes)
    return copyAndWait(to, cuda::addressOf(bytes.data()), std::ssize(bytes));
  // This fails in a forked child, which must not touch pinned memory.
  cuda::Current current(own);
  std::scoped_lock lock(mutex);
  if (!staging)
    staging = cuda::allocatePinned(own, capacity, "staging");
  if (stagedBytes + std::ssize(bytes) > capacity) {
    driver().streamSynchronize(stream());
    stagedBytes = 0;
  }
  char *staged = staging.get() + stagedBytes;
  std::ranges::copy(bytes, staged);
  stagedBytes += alignUp(std::ssize(bytes), 16);
  driver().memcpyAsync(to, cuda::addressOf(staged), bytes.size(), stream());
}

cuda::Event GpuQueue::mark() {
  cuda::Event event = cuda::makeEvent(own);
  cuda::Current current(own);
  driver().eventRecord(event.get(), stream(), 0);
  return event;
}

Block GpuQueue::constant(const BlockKind &kind, std::string_view bytes) {
  std::pair key{kind, hashBytes(bytes)};
  std::unique_lock lock(mutex);
  std::erase_if(constants, [](const auto &entry) {
    return entry.second.second.expired();
  });
  Block block{constants[key].first, constants[key].second.lock()};
  lock.unlock();
  if (block.owner) {
    // A hash finds a candidate, and only the bytes prove that it is equal.
    std::string known(bytes.size(), 0);
    copyAndWait(cuda::addressOf(known.data()), block.address,
                std::ssize(known));
    if (known == bytes)
      return block;
  }
  block = memory.allocate(kind, "the arrays");
  copyAndWait(block.address, cuda::addressOf(bytes.data()), std::ssize(bytes));
  lock.lock();
  constants[key] = {block.address, block.owner};
  return block;
}

std::shared_ptr<Outcome>
GpuQueue::expect(std::function<std::string()> examine) {
  std::scoped_lock lock(mutex);
  return unknown.emplace_back(std::make_shared<Outcome>(std::move(examine)));
}

void GpuQueue::resolve(const std::shared_ptr<Outcome> &outcome) {
  std::scoped_lock lock(mutex);
  if (std::erase(unknown, outcome) == 0)
    return;
  outcome->error = std::exchange(outcome->examine, nullptr)();
  if (!outcome->error.empty() && !unreported)
    unreported = outcome;
}

void GpuQueue::merge(Outcomes &outcomes, const Outcomes &more) {
  if (more.empty())
    return;
  std::scoped_lock lock(mutex);
  for (const std::shared_ptr<Outcome> &each : more)
    if ((each->examine || !each->error.empty()) &&
        std::ranges::count(outcomes, each) == 0)
      outcomes.push_back(each);
}

void GpuQueue::throwIfFailed(const Outcomes &outcomes) {
  if (outcomes.empty())
    return;
  std::scoped_lock lock(mutex);
  for (const std::shared_ptr<Outcome> &each : outcomes) {
    if (each->error.empty())
      continue;
    if (each == unreported)
      unreported.reset();
    throw Error(each->error);
  }
}

void GpuQueue::finishWork() {
  std::unique_lock lock(mutex);
  // Other threads may queue more steps during the wait.
  Outcomes finished = unknown;
  lock.unlock();
  cuda::Current current(own);
  driver().streamSynchronize(stream());
  for (const std::shared_ptr<Outcome> &each : finished)
    resolve(each);
}

void GpuQueue::wait(const Outcomes &outcomes) {
  finishWork();
  if (std::scoped_lock lock(mutex); unreported)
    throw Error(std::exchange(unreported, nullptr)->error);
  throwIfFailed(outcomes);
}

void GpuQueue::confirm(const Outcomes &outcomes) {
  Outcomes doubtful;
  merge(doubtful, outcomes);
  if (!doubtful.empty())
    finishWork();
  throwIfFailed(doubtful);
}

void GpuQueue::retire(std::function<void()> release) {
  cuda::Event event;
  try {
    event = mark();
  } catch (const Error &) {
    cuda::finishQuietly(own, stream());
  }
  std::scoped_lock lock(mutex);
  retired.emplace_back(std::move(event), std::move(release));
}

void GpuQueue::releaseRetired() {
  std::vector<std::function<void()>> due;
  std::unique_lock lock(mutex);
  for (const auto &[event, release] : retired) {
    if (event && cuda::isPending(own, event.get()))
      break;
    due.push_back(release);
  }
  retired.erase(retired.begin(), retired.begin() + std::ssize(due));
  lock.unlock();
  for (const std::function<void()> &release : due)
    release();
}

} // namespace dagplan::runtime::gpu
