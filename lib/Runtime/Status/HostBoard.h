#pragma once

#include "Slot.h"
#include "dagplan/Runtime/Transport/Communicator.h"

namespace dagplan::status {

/// What a host's processes settle among themselves. It starts as zeros.
struct alignas(64) HostFlags {
  /// Of the host's file.
  std::atomic<int64_t> counter;
  /// The position of the slot whose process publishes.
  std::atomic<size_t> publisher;
  /// Each is set by the first process that warns, ends the run, notes the
  /// others' last steps, or notes a death.
  std::atomic<bool> warned, ending, witnessed, mourned;
};

/// The slots of one host's ranks.
class HostBoard {
public:
  /// For a process that has all `ranks`.
  explicit HostBoard(int64_t ranks);
  /// All processes call this together. If they cannot share memory, each is a
  /// host of its own.
  HostBoard(runtime::Communicator &peers, const std::string &runId);
  HostBoard(const HostBoard &) = delete;
  HostBoard &operator=(const HostBoard &) = delete;
  ~HostBoard();

  HostFlags &flags() const { return *static_cast<HostFlags *>(memory); }
  std::span<Slot> slots() const;
  std::span<Slot> ownSlots() const { return slots().subspan(firstOwn, owned); }
  bool owns(size_t slot) const { return slot - firstOwn < owned; }
  Reading read(size_t slot) const { return slots()[slot].read(members[slot]); }

  /// All slots, with the waits that only a reader of all can see.
  std::vector<Reading> readAll() const;

  int64_t host = 0, hosts = 1;
  std::vector<int64_t> members;
  size_t firstOwn = 0, owned = 1;

private:
  size_t bytes() const;
  bool mapShared(const std::string &name);
  void mapPrivate();

  void *memory = nullptr;
};

/// A process whose heartbeat is this old does not run.
constexpr int64_t frozenMilliseconds = 3000;

/// The readings as patches. Those idle for `stalledSeconds` get a place.
Report toReport(std::span<const Reading> readings, double stalledSeconds);
bool isStalled(const Reading &reading, double seconds);

} // namespace dagplan::status
