#pragma once

#include "dagplan/Format/Checkpoint.h"
#include "dagplan/Format/Device.h"
#include "dagplan/Format/MessageSummary.h"
#include "dagplan/Format/Transfer.h"
#include "dagplan/Support/DType.h"

#include <optional>
#include <string>
#include <variant>
#include <vector>

/// What a plan says, as the compiler writes it and the runtime loads it.
namespace dagplan::format {

constexpr int64_t planVersion = 1;
constexpr int64_t kernelAbiVersion = 1;
/// Of every buffer, in bytes.
constexpr int64_t alignment = 64;
/// Of one group.
constexpr int64_t maxTiles = INT32_MAX;

/// Computes one tile. `args` holds the launch's reads, then its writes, then
/// its parameters. A buffer is its address, except that a Tile buffer is its
/// offset from `scratch`, so that all threads share one `args`.
using KernelFunction = void (*)(const uint64_t *args, char *scratch,
                                int64_t tile);

enum class Space : uint8_t {
  Input,    ///< Its own allocation. Only an Update of a state writes it.
  Output,   ///< Its own allocation.
  Constant, ///< At `offset` in the rank's file of constants.
  Arena,    ///< At `offset` in the arena, from its first use to its last.
  Tile,     ///< At `offset` in each thread's scratch, within one group.
  Step,     ///< The int64 number of steps done.
};

/// An array. Updates and checks take only dense ones.
struct Buffer {
  Space space;
  DType dtype;
  std::vector<int64_t> shape;
  int64_t offset = 0;
  /// The id of the graph node that it holds.
  std::string node;
  Layout layout;
  /// In a plan for several devices.
  std::optional<Placement> placement;
};

struct Kernel {
  /// A file in the plan's folder: PTX for a device, else a shared library.
  std::string library;
  std::string symbol;
  /// The lengths of the three lists of every launch of it.
  int64_t reads = 0, writes = 0, parameters = 0;
  std::optional<DeviceKernel> device;
};

struct Launch {
  /// A position in Plan::kernels.
  int64_t kernel;
  std::vector<BufferId> reads, writes;
  std::vector<uint64_t> parameters;
};

/// For each tile, in any order and on any thread, runs the launches in order.
/// Tiles are independent, and a buffer that is not a Tile buffer is in use for
/// the whole group. In a CUDA plan, a group has one launch and no Tile buffers.
struct Group {
  int64_t tiles;
  std::vector<Launch> launches;
  /// Estimates, over all tiles.
  int64_t flops = 0, trafficBytes = 0;
  /// In a plan for several devices: all tiles in order, and an estimate of the
  /// bytes that they take from or put on another device than their own.
  std::vector<TileShare> shares;
  int64_t remoteBytes = 0;
};

/// Between buffers of one dtype and size. If their layouts differ it converts,
/// and they have one shape too.
struct Copy {
  BufferId from, to;
};

/// Writes `rows` into `array` from the integer scalar `start` along `axis`.
struct Update {
  BufferId array, rows, start;
  int64_t axis;
  /// Names the node, for when the rows do not fit.
  std::string where;
};

/// Stops the run if any element of the Bool buffer `failed` is true.
struct Check {
  BufferId failed;
  std::string message;
};

using Action = std::variant<Group, Copy, Update, Check, Start, Wait>;

struct Input {
  std::string name;
  BufferId buffer;
  /// As in the graph, or "". Step i of a "stream" reads row i of what is given.
  std::string role;
};

/// Names any buffer but an Arena or Tile one; several may name the same.
struct Output {
  std::string name;
  BufferId buffer;
};

/// The output's buffer is either the input's own, or an Output buffer that no
/// other state has. In the second case the two trade places between steps.
struct State {
  std::string name, input, output;
  bool startsZero = false;
  /// If an earlier state has the same output, a copy that stands in for it.
  std::optional<size_t> copy;
};

struct RankPlan {
  int64_t rank = 0;
  std::vector<Buffer> buffers;
  std::vector<Input> inputs;
  std::vector<Output> outputs;
  std::vector<State> states;
  /// One step, in order.
  std::vector<Action> actions;
  int64_t arenaBytes = 0;
  /// For each thread.
  int64_t scratchBytes = 0;
  /// A file in the plan's folder.
  std::string constantsFile;
  /// Those with an end on this rank, in rising order of id.
  std::vector<Transfer> transfers;
  /// Each is started once and then waited for once in every step.
  std::vector<Message> messages;
  /// In a plan for several devices: all pages of the arena and the constants.
  std::vector<PageRun> arenaPages, constantPages;
  std::optional<RankCheckpoint> checkpoint;
};

struct Plan {
  /// "cpu", "cuda", or "none" for a plan without kernels, which cannot run.
  std::string target;
  std::optional<CudaTarget> cuda;
  /// The processor that the kernels were compiled for, and the instruction
  /// sets that they need, by LLVM's names, such as "avx2".
  std::string cpu;
  std::vector<std::string> cpuFeatures;
  std::vector<Kernel> kernels;
  /// All ranks in order, or the one rank that was planned apart.
  std::vector<RankPlan> ranks;
  /// For a rank planned apart, how many ranks its job has; otherwise 0.
  int64_t apartWorldSize = 0;
  /// For a rank planned apart: what its graph sends, receives and waits for.
  MessageSummary summary;
  /// Here and in each rank, or nowhere in a plan of an older release.
  std::optional<JobCheckpoint> checkpoint;
};

/// As plan.json spells them, such as "arena" and "group".
std::string_view spaceName(Space space);
std::string_view actionName(const Action &action);

/// With any padding. Throws an Error if the shape or layout is invalid.
int64_t byteSize(const Buffer &buffer);

/// Throws an `invalid_record` Error if the rank has no such record.
const Transfer &transferOf(const RankPlan &rank, const MessagePart &part);
/// The rank at the message's other end.
int64_t peerOf(const RankPlan &rank, const Message &message);

/// Such as "buffer 3 (arena float64[8], node 'u')".
std::string describeBuffer(const RankPlan &rank, BufferId id);

} // namespace dagplan::format
