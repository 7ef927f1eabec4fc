// Implements Communicator with MPI's non-blocking collectives, and holds the
// plugin's entry points.

#include "MpiTransport.h"

#include "dagplan/Runtime/Transport/Communicator.h"
#include "dagplan/Support/Fail.h"

#include <array>
#include <climits>
#include <cmath>
#include <numeric>
#include <thread>

namespace dagplan::runtime {
namespace {

int toCount(size_t size) {
  if (size > INT_MAX)
    fail("the ranks' reports have more than ", INT_MAX, " bytes");
  return static_cast<int>(size);
}

/// Returns why this thread may not call MPI, or null if it may. The MPI
/// standard lets any thread make these queries.
const char *whyMpiIsUnusable() {
  int finalized = 0, level = MPI_THREAD_SINGLE, isMain = 0;
  MPI_Finalized(&finalized);
  if (finalized)
    return "MPI has been finalised";
  MPI_Query_thread(&level);
  MPI_Is_thread_main(&isMain);
  if (!isMain && level < MPI_THREAD_SERIALIZED)
    return "only the thread that initialised MPI may call it; ask "
           "MPI_Init_thread for MPI_THREAD_SERIALIZED or more";
  return nullptr;
}

class MpiCommunicator final : public Communicator {
public:
  MpiCommunicator(MPI_Comm given, double timeoutSeconds, bool finalizes)
      : timeoutSeconds(timeoutSeconds), finalizes(finalizes) {
    checkMpi(MPI_Comm_dup(given, &world));
    worldOwner = std::make_shared<OwnedComm>(world);
    int *bound = nullptr, found = 0;
    checkMpi(MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB,
                               static_cast<void *>(&bound), &found));
    highestTag = *bound;
    deadlocks.emplace(*worldOwner, highestTag);
    checkMpi(MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN));
    checkMpi(MPI_Comm_rank(world, &ownRank));
    checkMpi(MPI_Comm_size(world, &ranks));
    checkMpi(MPI_Comm_split_type(world, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL,
                                 &host));
  }

  ~MpiCommunicator() override {
    deadlocks.reset();
    jobComm = worldOwner = nullptr;
    if (!isMpiUsable())
      return;
    MPI_Comm_free(&host);
    if (finalizes)
      MPI_Finalize();
  }

  int64_t rank() const override { return ownRank; }
  int64_t size() const override { return ranks; }

  std::vector<int64_t> ranksOnHost() const override {
    checkMpiUsable();
    MPI_Group here = MPI_GROUP_NULL, all = MPI_GROUP_NULL;
    checkMpi(MPI_Comm_group(host, &here));
    checkMpi(MPI_Comm_group(world, &all));
    int count = 0;
    checkMpi(MPI_Group_size(here, &count));
    std::vector<int> local(count), global(count);
    std::iota(local.begin(), local.end(), 0);
    checkMpi(MPI_Group_translate_ranks(here, count, local.data(), all,
                                       global.data()));
    MPI_Group_free(&here);
    MPI_Group_free(&all);
    return {global.begin(), global.end()};
  }

  void sum(std::span<uint64_t> values) override { sumOn(world, values); }
  void sumOnHost(std::span<uint64_t> values) override { sumOn(host, values); }

  std::vector<std::string> gather(const std::string &text) override {
    int length = toCount(text.size());
    std::vector<int> lengths(ownRank == 0 ? ranks : 0), starts;
    complete(MPI_Igather, &length, 1, MPI_INT, lengths.data(), 1, MPI_INT, 0,
             world);
    std::string all;
    for (int each : lengths) {
      starts.push_back(toCount(all.size()));
      all.append(each, 0);
    }
    complete(MPI_Igatherv, text.data(), length, MPI_CHAR, all.data(),
             lengths.data(), starts.data(), MPI_CHAR, 0, world);
    std::vector<std::string> texts(lengths.size());
    for (size_t k = 0; k < texts.size(); ++k)
      texts[k] = all.substr(starts[k], lengths[k]);
    return texts;
  }

  std::string broadcast(std::string text) override {
    int length = toCount(text.size());
    complete(MPI_Ibcast, &length, 1, MPI_INT, 0, world);
    text.resize(length);
    complete(MPI_Ibcast, text.data(), length, MPI_CHAR, 0, world);
    return text;
  }

  std::vector<std::string>
  exchange(std::span<const std::string> texts) override {
    std::vector<int> sentLengths, sentStarts, lengths(ranks), starts;
    std::string sent, received;
    for (const std::string &text : texts) {
      sentStarts.push_back(toCount(sent.size()));
      sentLengths.push_back(toCount(text.size()));
      sent += text;
    }
    complete(MPI_Ialltoall, sentLengths.data(), 1, MPI_INT, lengths.data(), 1,
             MPI_INT, world);
    for (int each : lengths) {
      starts.push_back(toCount(received.size()));
      received.append(each, 0);
    }
    complete(MPI_Ialltoallv, sent.data(), sentLengths.data(), sentStarts.data(),
             MPI_CHAR, received.data(), lengths.data(), starts.data(), MPI_CHAR,
             world);
    std::vector<std::string> results(ranks);
    for (int k = 0; k < ranks; ++k)
      results[k] = received.substr(starts[k], lengths[k]);
    return results;
  }

  void waitUntilAllFinish() override {
    checkMpiUsable();
    MPI_Request request = MPI_REQUEST_NULL;
    checkMpi(MPI_Ibarrier(world, &request));
    poll(request, INFINITY);
  }

  std::unique_ptr<Transport> makeTransport(int64_t channels) override {
    complete(MPI_Iallreduce, MPI_IN_PLACE, &channels, 1, MPI_INT64_T, MPI_MAX,
             world);
    if (channels >= highestTag)
      fail(
          "two ranks exchange more messages in a step than MPI_TAG_UB allows (",
          highestTag, ")");
    int count = static_cast<int>(channels) + 1;
    if (!jobComm || count > highestTag - nextTag) {
      MPI_Comm fresh = MPI_COMM_NULL;
      complete(MPI_Comm_idup, world, &fresh);
      jobComm = std::make_shared<OwnedComm>(fresh);
      nextTag = 0;
    }
    nextTag += count;
    return makeMpiTransport({jobComm, nextTag - count, count}, jobs++,
                            *deadlocks);
  }
  int64_t transports() const override { return jobs; }

  std::unique_ptr<Communicator> duplicate(int64_t key) override {
    checkMpiUsable();
    MPI_Group everyone = MPI_GROUP_NULL;
    MPI_Comm created = MPI_COMM_NULL;
    checkMpi(MPI_Comm_group(world, &everyone));
    // Unlike MPI_Comm_dup, this need not take turns with other collectives.
    constexpr int tagsBelowAnyBound = 32767;
    int code = MPI_Comm_create_group(
        world, everyone, static_cast<int>(key % tagsBelowAnyBound), &created);
    MPI_Group_free(&everyone);
    checkMpi(code);
    OwnedComm temporary(created);
    return std::make_unique<MpiCommunicator>(created, timeoutSeconds,
                                             /*finalizes=*/false);
  }

  /// MPICH ends the job at once and with `status` only if it is given
  /// MPI_COMM_WORLD.
  void abort(int status) override {
    MPI_Abort(finalizes ? MPI_COMM_WORLD : world, status);
  }

private:
  void sumOn(MPI_Comm comm, std::span<uint64_t> values) const {
    complete(MPI_Iallreduce, MPI_IN_PLACE, values.data(),
             toCount(values.size()), MPI_UINT64_T, MPI_SUM, comm);
  }

  /// Collectives are started and then polled, so that they can time out.
  void complete(auto start, auto... args) const {
    checkMpiUsable();
    MPI_Request request = MPI_REQUEST_NULL;
    checkMpi(start(args..., &request));
    poll(request, timeoutSeconds);
  }

  void poll(MPI_Request &request, double limit) const {
    constexpr double spinSeconds = 0.01;
    double startTime = MPI_Wtime();
    while (true) {
      int done = 0;
      checkMpi(MPI_Test(&request, &done, MPI_STATUS_IGNORE));
      if (done)
        return;
      double waited = MPI_Wtime() - startTime;
      if (waited > limit)
        throw TimeoutError(
            concat("timed out: rank ", ownRank, " waits for the other ranks"));
      if (waited < spinSeconds)
        std::this_thread::yield();
      else
        std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
  }

  double timeoutSeconds;
  bool finalizes;
  int ownRank = 0, ranks = 0;
  MPI_Comm world = MPI_COMM_NULL, host = MPI_COMM_NULL;
  /// `worldOwner` keeps `world` alive. New jobs get their tags on `jobComm`,
  /// and never on `world`, where Open MPI 4 mistakes a job's message for one of
  /// MPI_Comm_create_group with the same tag.
  std::shared_ptr<OwnedComm> worldOwner, jobComm;
  int nextTag = 0, highestTag = 0;
  int64_t jobs = 0;
  std::optional<DeadlockDetector> deadlocks;
};

} // namespace

void checkMpi(int code) {
  if (code == MPI_SUCCESS)
    return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  fail("MPI failed: ", text.data());
}

bool isMpiUsable() { return !whyMpiIsUnusable(); }

void checkMpiUsable() {
  if (const char *reason = whyMpiIsUnusable())
    fail(reason);
}

extern "C" Communicator *dagplanStartMpi(double timeoutSeconds) {
  // Only the thread that steps the job calls MPI.
  int provided = 0;
  checkMpi(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided));
  return new MpiCommunicator(MPI_COMM_WORLD, timeoutSeconds,
                             /*finalizes=*/true);
}

extern "C" int dagplanWorldSize() {
  int size = 0;
  checkMpi(MPI_Comm_size(MPI_COMM_WORLD, &size));
  return size;
}

extern "C" bool dagplanIsMpiSelf(int handle) {
  return MPI_Comm_f2c(handle) == MPI_COMM_SELF;
}

extern "C" Communicator *dagplanJoinMpi(int handle, double timeoutSeconds) {
  checkMpiUsable();
  MPI_Comm given = MPI_Comm_f2c(handle);
  int isInter = 0;
  // Open MPI turns an unknown handle into a null pointer.
  if (given == MPI_COMM_NULL || given == MPI_Comm{})
    fail("the communicator is null");
  checkMpi(MPI_Comm_test_inter(given, &isInter));
  if (isInter)
    fail("the communicator joins two groups, and a job needs one");
  return new MpiCommunicator(given, timeoutSeconds, /*finalizes=*/false);
}

} // namespace dagplan::runtime
