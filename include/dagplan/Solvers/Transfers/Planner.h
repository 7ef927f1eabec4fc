#pragma once

#include "dagplan/Format/Plan.h"

#include <map>

/// Turns the sends and receives of ranks into records, messages and actions.
namespace dagplan::transfers {

/// A send of an array that is ready, or a receive of one that is needed.
struct Endpoint {
  format::Direction direction;
  int64_t peer;
  format::Tag tag;
  /// Nothing writes it after this endpoint.
  format::BufferId array;
  /// Whether the rank does other work between the endpoint before and this one.
  bool followsWork = false;
  /// The tile of which the array is made at this end, if any.
  format::Layout layout;
  /// For a send: the layout that the user chose to travel in.
  std::optional<format::Layout> staging;
  /// Names the node in errors.
  std::string where;
  /// For a send: whether a host kernel or a receive wrote the array last.
  bool writtenOnHost = false;
};

struct RankTraffic {
  int64_t rank;
  std::vector<format::Buffer> buffers;
  /// In the order in which the rank comes to them.
  std::vector<Endpoint> endpoints;
};

struct Options {
  /// The most bytes of a combined message; 0 combines nothing.
  int64_t coalesceBytes = 1 << 20;
  /// The most ranks to which one rank sends one array; 0 for no limit.
  int64_t relayFanout = 0;
  /// For one rank planned apart, the size of its job; otherwise 0.
  int64_t apartWorldSize = 0;
  /// Whether the ranks keep their arrays on GPUs.
  bool onGpus = false;
};

struct RankSchedule {
  /// Arena buffers without offsets, whose ids follow those of the rank's own.
  std::vector<format::Buffer> stagingBuffers;
  std::vector<format::Transfer> transfers;
  std::vector<format::Message> messages;
  /// Why each transfer has its layout and its fill, by id.
  std::map<int64_t, std::string> reasons;

  /// Starts and waits: those that begin the step, those that take the place of
  /// each endpoint, and those that end the step.
  std::vector<format::Action> first;
  std::vector<std::vector<format::Action>> atEndpoint;
  std::vector<format::Action> last;
};

/// `ranks` are all of a job in order, or the one that is planned apart. If
/// their endpoints cannot deadlock, neither can the result. Throws
/// `invalid_layout`, `unmatched_transfer` or `transfer_mismatch`.
std::vector<RankSchedule> planTransfers(std::span<const RankTraffic> ranks,
                                        const Options &options = {});

/// The tile of which a block of an array is made: the array's own if the block
/// consists of whole tiles, and otherwise none.
format::Layout layoutOfBlock(const format::Buffer &array,
                             std::span<const int64_t> start,
                             std::span<const int64_t> shape);

} // namespace dagplan::transfers
