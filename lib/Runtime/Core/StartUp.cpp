// Checks that the ranks' plans fit together, and divides a host's cores and
// GPUs among its ranks.

#include "dagplan/Runtime/Core/StartUp.h"

#include "dagplan/Runtime/Core/Host.h"
#include "dagplan/Runtime/Transport/Launcher.h"
#include "dagplan/Runtime/Transport/ProcessGroup.h"
#include "dagplan/Support/ResourceLimits.h"
#include "dagplan/Verify/CrossRank.h"

#include <algorithm>
#include <array>

namespace dagplan::runtime {
namespace {

Hash sumOverRanks(Communicator &communicator, Hash value) {
  // The hash is summed in 32-bit digits, so that no carry is lost.
  std::array<uint64_t, 4> digits{};
  for (size_t k = 0; k < digits.size(); ++k)
    digits[k] = static_cast<uint32_t>(value >> 32 * k);
  communicator.sum(digits);
  Hash sum = 0;
  for (size_t k = 0; k < digits.size(); ++k)
    sum += Hash{digits[k]} << 32 * k;
  return sum;
}

void checkOnRankZero(Communicator &communicator, const std::string &text,
                     void (*check)(std::span<const std::string>)) {
  std::vector<std::string> texts = communicator.gather(text);
  ProcessGroup(&communicator).runOnAll([&] { check(texts); });
}

} // namespace

void checkWithPeers(Communicator &communicator, const format::RankPlan &plan,
                    bool apart) {
  std::string ends = format::encodeEnds(plan, apart);
  if (sumOverRanks(communicator, format::fingerprint(ends)) != 0) {
    checkOnRankZero(communicator, ends, format::compareEnds);
    throw Error("fingerprint_mismatch: the ranks hold different transfers");
  }
  checkOnRankZero(communicator, format::encodeOrder(plan), format::verifyOrder);
}

int64_t dealGpus(Communicator *communicator, int64_t devices) {
  int64_t position = 0, taken = 0;
  if (communicator) {
    std::vector<int64_t> ranks = communicator->ranksOnHost();
    position = std::ranges::find(ranks, communicator->rank()) - ranks.begin();
    std::vector<uint64_t> sums(ranks.size());
    std::fill(sums.begin() + position + 1, sums.end(), devices);
    communicator->sumOnHost(sums);
    taken = static_cast<int64_t>(sums[position]);
  }
  if (devices == 0)
    return 0;
  // The host's processes outside the communicator are taken to need as many
  // GPUs as this one.
  taken += (numberOnHost().value_or(position) - position) * devices;
  static const int64_t dealt = std::max<int64_t>(taken, 0);
  return dealt;
}

int shareOfCores(Communicator &communicator) {
  std::vector<int> processors = allowedProcessors();
  // Each entry counts the ranks that may use that processor. The last entry
  // counts all ranks of the host.
  std::vector<uint64_t> users(maxProcessors + 1);
  for (int processor : processors)
    users[processor] = 1;
  users.back() = 1;
  communicator.sumOnHost(users);
  // The small start value keeps rounding from making three thirds less than 1.
  double share = 1e-6;
  for (int processor : processors)
    share += 1 / static_cast<double>(users[processor]);
  int quota = ControlGroups().processors() / static_cast<int>(users.back());
  return limitByOpenMp(std::max(1, std::min(static_cast<int>(share), quota)));
}

} // namespace dagplan::runtime
