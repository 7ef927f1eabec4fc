// Sends a job's messages with persistent MPI requests, and tells the other
// ranks when this one fails.

#include "MpiTransport.h"

#include "dagplan/Support/Fail.h"

#include <algorithm>
#include <cassert>
#include <thread>
#include <utility>

namespace dagplan::runtime {
namespace {

/// The arguments by which MPI finds a message in memory.
struct Payload {
  void *address = MPI_BOTTOM;
  int count = 1;
  MPI_Datatype type = MPI_BYTE;
};

/// Scattered blocks are described by an MPI datatype, so that they need no
/// packing here. So is a block too long for MPI's int counts, which is cut into
/// pieces.
Payload describe(const Route &route) {
  constexpr size_t maxPiece = 1 << 30;
  if (route.blocks.size() == 1 && route.blocks[0].size() <= maxPiece)
    return {route.blocks[0].data(), static_cast<int>(route.blocks[0].size())};
  std::vector<int> lengths;
  std::vector<MPI_Aint> addresses;
  for (std::span<char> block : route.blocks)
    for (size_t start = 0; start < block.size(); start += maxPiece) {
      lengths.push_back(
          static_cast<int>(std::min(maxPiece, block.size() - start)));
      checkMpi(MPI_Get_address(&block[start], &addresses.emplace_back()));
    }
  Payload payload;
  if (lengths.empty())
    return {nullptr, 0};
  checkMpi(MPI_Type_create_hindexed(static_cast<int>(lengths.size()),
                                    lengths.data(), addresses.data(), MPI_BYTE,
                                    &payload.type));
  checkMpi(MPI_Type_commit(&payload.type));
  return payload;
}

/// MPI buffers small messages without limit, so a rank that only sends could
/// run ahead until memory runs out. To prevent that, one send in this many
/// waits for its receive.
constexpr int64_t synchronousPeriod = 100;

class MpiTransport final : public Transport, DeadlockDetector::Participant {
public:
  MpiTransport(TagRange given, int64_t job, DeadlockDetector &deadlocks)
      : tags(std::move(given)), comm(tags.comm->handle),
        failureTag(tags.first + tags.count - 1), job(job),
        deadlocks(deadlocks) {
    deadlocks.add(job, this);
  }

  ~MpiTransport() override {
    deadlocks.remove(job);
    if (!isMpiUsable())
      return;
    for (End &end : ends) {
      cancel(end);
      for (MPI_Request *request : {&end.standard, &end.synchronous})
        if (*request != MPI_REQUEST_NULL)
          MPI_Request_free(request);
      if (end.type != MPI_BYTE)
        MPI_Type_free(&end.type);
    }
    for (MPI_Request &send : failureSends)
      if (send != MPI_REQUEST_NULL)
        MPI_Request_free(&send);
  }

  int64_t open(const Route &route) override {
    assert(route.channel < tags.count - 1 && "the last tag is for failures");
    auto [address, count, type] = describe(route);
    bool sends = route.direction == format::Direction::Send;
    auto tag = tags.first + static_cast<int>(route.channel);
    auto peer = static_cast<int>(sends ? route.dst : route.src);
    End &end =
        ends.emplace_back(End{sends, peer, route.channel, route.bytes(), type});
    if (end.sends) {
      checkMpi(
          MPI_Send_init(address, count, type, peer, tag, comm, &end.standard));
      checkMpi(MPI_Ssend_init(address, count, type, peer, tag, comm,
                              &end.synchronous));
    } else {
      checkMpi(
          MPI_Recv_init(address, count, type, peer, tag, comm, &end.standard));
    }
    active.reserve(ends.capacity());
    return std::ssize(ends) - 1;
  }

  void start(int64_t handle) override {
    End &end = ends[handle];
    ++end.starts;
    end.code = MPI_Start(&end.request());
    end.inFlight = end.code == MPI_SUCCESS;
    if (end.inFlight)
      active.push_back(handle);
  }

  /// Testing any request advances all messages, so the loop stops at the first
  /// that is not done.
  void progress() override {
    while (!active.empty() && test(ends[active.back()]))
      active.pop_back();
  }

  std::optional<int64_t> finished(int64_t handle) override {
    End &end = ends[handle];
    if (!test(end)) {
      awaited = handle;
      return std::nullopt;
    }
    std::erase(active, handle);
    int errorClass = MPI_SUCCESS;
    MPI_Error_class(end.code, &errorClass);
    if (errorClass == MPI_ERR_TRUNCATE)
      fail("message_size: more than the expected ", end.bytes, " bytes came");
    checkMpi(end.code);
    MPI_Count bytes = end.bytes;
    if (!end.sends)
      checkMpi(MPI_Get_elements_x(&end.status, end.type, &bytes));
    return bytes;
  }

  void announceFailure(const std::string &reason) override {
    tags.comm->mayHoldUnreceived = true;
    if (!isMpiUsable() || !failureSends.empty())
      return;
    // MPI sends a short message without waiting for its receiver.
    constexpr size_t maxLength = 900;
    failure = reason.substr(0, maxLength);
    int own = 0, ranks = 0;
    checkMpi(MPI_Comm_rank(comm, &own));
    checkMpi(MPI_Comm_size(comm, &ranks));
    failureSends.assign(ranks, MPI_REQUEST_NULL);
    for (int peer = 0; peer < ranks; ++peer)
      if (peer != own)
        checkMpi(MPI_Isend(failure.data(), static_cast<int>(failure.size()),
                           MPI_CHAR, peer, failureTag, comm,
                           &failureSends[peer]));
    // Wait briefly all the same, because the first message to a peer leaves
    // only once MPI has connected to it.
    constexpr double patienceSeconds = 2;
    for (double start = MPI_Wtime();
         !isFailureSent() && MPI_Wtime() - start < patienceSeconds;)
      std::this_thread::yield();
  }

  std::optional<std::string> failureOfPeer() override {
    if (awaited && ends[*awaited].inFlight) {
      const End &end = ends[*awaited];
      deadlocks.whileWaiting(
          {job, end.peer, end.channel, end.sends, end.starts});
    }
    if (isDeadlocked)
      return failure;
    int found = 0, length = 0;
    MPI_Status status{};
    checkMpi(MPI_Iprobe(MPI_ANY_SOURCE, failureTag, comm, &found, &status));
    if (!found)
      return std::nullopt;
    tags.comm->mayHoldUnreceived = true;
    checkMpi(MPI_Get_count(&status, MPI_CHAR, &length));
    std::string reason(length, 0);
    checkMpi(MPI_Recv(reason.data(), length, MPI_CHAR, status.MPI_SOURCE,
                      failureTag, comm, MPI_STATUS_IGNORE));
    return reason;
  }

  void beginStep() override {
    checkMpiUsable();
    deadlocks.beginStep();
  }

  bool tryCancelMessages() override {
    if (!isMpiUsable())
      return false;
    for (End &end : ends)
      cancel(end);
    return isFailureSent() && std::ranges::all_of(ends, test);
  }

  int64_t startsOfOtherEnd(int peer, const Awaited &theirs) const override {
    for (const End &end : ends)
      if (end.peer == peer && end.channel == theirs.channel &&
          end.sends != bool(theirs.sends))
        return end.starts;
    return theirs.starts;
  }

  void failEverywhere(const std::string &reason) override {
    announceFailure(reason);
    isDeadlocked = true;
  }

private:
  struct End {
    bool sends;
    int peer;
    int64_t channel, bytes;
    MPI_Datatype type;
    MPI_Request standard = MPI_REQUEST_NULL, synchronous = MPI_REQUEST_NULL;
    int64_t starts = 0;
    MPI_Status status{};
    int code = MPI_SUCCESS;
    bool inFlight = false, isCancelled = false;

    /// Returns the request that the last start used.
    MPI_Request &request() {
      return sends && starts % synchronousPeriod == 0 ? synchronous : standard;
    }
  };

  static bool test(End &end) {
    if (end.inFlight) {
      int done = 0;
      end.code = MPI_Test(&end.request(), &done, &end.status);
      end.inFlight = end.code == MPI_SUCCESS && !done;
    }
    return !end.inFlight;
  }

  /// Cancels a receive of a step that has failed. Neither a send nor a receive
  /// that has begun to arrive can be stopped.
  static void cancel(End &end) {
    if (end.inFlight && !end.sends && !std::exchange(end.isCancelled, true))
      MPI_Cancel(&end.request());
  }

  bool isFailureSent() {
    int done = 0;
    MPI_Testall(static_cast<int>(failureSends.size()), failureSends.data(),
                &done, MPI_STATUSES_IGNORE);
    return done != 0;
  }

  TagRange tags;
  MPI_Comm comm;
  int failureTag;
  int64_t job;
  DeadlockDetector &deadlocks;
  bool isDeadlocked = false;
  /// What this rank has announced, and the sends that carry it.
  std::string failure;
  std::vector<MPI_Request> failureSends;
  /// The end that was last found unfinished.
  std::optional<int64_t> awaited;
  std::vector<End> ends;
  /// The handles that are in flight, and perhaps some that have finished.
  std::vector<int64_t> active;
};

} // namespace

std::unique_ptr<Transport> makeMpiTransport(TagRange tags, int64_t job,
                                            DeadlockDetector &deadlocks) {
  return std::make_unique<MpiTransport>(std::move(tags), job, deadlocks);
}

} // namespace dagplan::runtime
