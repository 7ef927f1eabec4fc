// Turns the sends and receives of ranks into transfers, messages and actions.

#pragma once

#include "dagplan/Format/Plan.h"

#include <map>

namespace dagplan::transfers {

/// A send of an array that is ready, or a receive of one that is needed.
struct Endpoint {
  format::Direction direction;
  int64_t peer;
  format::Tag tag;
  /// Nothing writes the array after this endpoint.
  format::BufferId array;
  /// Whether the rank does other work between the endpoint before and this one.
  bool followsWork = false;
  /// The layout that the array has at this end.
  format::Layout layout;
  /// A send may name the layout that the user wants it to travel in.
  std::optional<format::Layout> staging;
  /// Errors name the node by this text.
  std::string where;
  /// Whether a host kernel or a receive was the last to write a send's array.
  bool writtenOnHost = false;
};

struct RankTraffic {
  int64_t rank;
  std::vector<format::Buffer> buffers;
  /// The endpoints are in the order in which the rank comes to them.
  std::vector<Endpoint> endpoints;
};

struct Options {
  /// The most bytes of a combined message; 0 combines nothing.
  int64_t coalesceBytes = 1 << 20;
  /// The most ranks to which one rank sends one array; 0 for no limit.
  int64_t relayFanout = 0;
  /// The size of the job if one rank is planned apart, and otherwise 0.
  int64_t apartWorldSize = 0;
  /// Whether the ranks keep their arrays on GPUs.
  bool onGpus = false;
};

struct RankSchedule {
  /// These Arena buffers have no offsets. Their ids follow the rank's own.
  std::vector<format::Buffer> stagingBuffers;
  std::vector<format::Transfer> transfers;
  std::vector<format::Message> messages;
  /// Why each transfer has its layout and its fill, by id.
  std::map<int64_t, std::string> reasons;

  /// These starts and waits begin the step, take the place of each endpoint,
  /// and end the step.
  std::vector<format::Action> first;
  std::vector<std::vector<format::Action>> atEndpoint;
  std::vector<format::Action> last;
};

/// `ranks` are all of a job in order, or the one that is planned apart. If
/// their endpoints cannot deadlock, neither can the result. Throws
/// `invalid_layout`, `unmatched_transfer` or `transfer_mismatch`.
std::vector<RankSchedule> planTransfers(std::span<const RankTraffic> ranks,
                                        const Options &options = {});

/// Returns the layout of a block of an array. It has the array's tile if the
/// block consists of whole tiles, and is otherwise dense.
format::Layout layoutOfBlock(const format::Buffer &array,
                             std::span<const int64_t> start,
                             std::span<const int64_t> shape);

} // namespace dagplan::transfers
