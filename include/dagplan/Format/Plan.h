// What a plan says, as the compiler writes it and the runtime loads it.
// PlanFields.h gives each field its name in plan.json.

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

namespace dagplan::format {

constexpr int64_t planVersion = 1;
constexpr int64_t kernelAbiVersion = 1;
/// Every buffer starts at a multiple of this many bytes.
constexpr int64_t alignment = 64;
/// A group has at most this many tiles.
constexpr int64_t maxTiles = INT32_MAX;

/// Computes one tile. `args` holds the launch's reads, then its writes, then
/// its parameters. A buffer is its address, except that a Tile buffer is its
/// offset from `scratch`, so that all threads share one `args`.
using KernelFunction = void (*)(const uint64_t *args, char *scratch,
                                int64_t tile);

enum class Space : uint8_t {
  Input,    ///< Allocated alone, and written only by an Update of a state.
  Output,   ///< Allocated alone.
  Constant, ///< At `offset` in the rank's file of constants.
  Arena,    ///< At `offset` in the arena, from its first use to its last.
  Tile,     ///< At `offset` in each thread's scratch, within one group.
  Step,     ///< The int64 number of steps done.
};

/// The memory of one array. Updates and checks take only dense buffers.
struct Buffer {
  Space space;
  DType dtype;
  std::vector<int64_t> shape;
  int64_t offset = 0;
  /// The id of the graph node that it holds.
  std::string node;
  Layout layout;
  /// Only a plan for several devices has this.
  std::optional<Placement> placement;
};

struct Kernel {
  /// The library is a file in the plan's folder: PTX, or else a shared library.
  std::string library;
  std::string symbol;
  /// The lengths of the three lists of every launch of it.
  int64_t reads = 0, writes = 0, parameters = 0;
  std::optional<DeviceKernel> device;
  /// What it computes, for reports, as in "gather, exp". It may be empty.
  std::string name;
};

/// Says which elements each tile of a launch writes. A buffer is cut into
/// `blocks` equal parts. In each, tile t writes from the element
/// `t / segments * stride + t % segments * segment` up to where the next tile
/// starts, or to the part's end.
struct Footprint {
  int64_t blocks, stride, segments, segment;
};

struct Launch {
  /// A position in Plan::kernels.
  int64_t kernel;
  std::vector<BufferId> reads, writes;
  std::vector<uint64_t> parameters;
  /// It applies to the written Output buffers, and only large ones have it.
  std::optional<Footprint> footprint;
  /// If later tiles read the Tile buffers that it writes, a thread that starts
  /// at a tile first runs the launch for this many tiles before that one. Those
  /// buffers are in use for the whole group.
  std::optional<int64_t> warmUp;
};

/// For each tile, in any order and on any thread, runs the launches in order.
/// Tiles are independent apart from warm-ups, and a buffer that is not a Tile
/// buffer is in use for the whole group. In a CUDA plan, a group has one launch
/// and no Tile buffers.
struct Group {
  int64_t tiles;
  std::vector<Launch> launches;
  /// These are estimates for all tiles together.
  int64_t flops = 0, trafficBytes = 0;
  /// A plan for several devices gives all tiles to shares, in order, and
  /// estimates the bytes that they access on other devices than their own.
  std::vector<TileShare> shares;
  int64_t remoteBytes = 0;
};

/// Copies between buffers of one dtype and size. If their layouts differ, it
/// converts between them, and they must have one shape too.
struct Copy {
  BufferId from, to;
};

/// Writes `rows` into `array` from the integer scalar `start` along `axis`.
struct Update {
  BufferId array, rows, start;
  int64_t axis;
  /// An error names the node by this text if the rows do not fit.
  std::string where;
};

/// Stops the run if any element of the Bool buffer `failed` is true.
struct Check {
  BufferId failed;
  std::string message;
};

/// While a receive that precedes the later action `group` has not arrived, runs
/// tiles of that group, which then skips them.
struct EarlyTiles {
  int64_t group;
  /// The first tile and the end of each run of tiles that may be taken.
  std::vector<int64_t> runs;
  /// These tiles discard whatever they read from the `withheld` buffers, which
  /// are not ready. They are given the Constant buffer `zeros` instead.
  std::vector<BufferId> withheld;
  BufferId zeros;
};

using Action =
    std::variant<Group, Copy, Update, Check, Start, Wait, EarlyTiles>;

struct Input {
  std::string name;
  BufferId buffer;
  /// The graph's role, or "". Step i reads row i of what a "stream" is given.
  std::string role;
};

/// An output is any buffer but an Arena or Tile one. Outputs may share one.
struct Output {
  std::string name;
  BufferId buffer;
};

/// The output's buffer is the input's own, an Output buffer, or on a CPU
/// another state's input. No two states have the same one, and its memory
/// passes to the input between steps.
struct State {
  std::string name, input, output;
  bool startsZero = false;
  /// If an earlier state has the same output, this buffer holds a copy of it.
  std::optional<size_t> copy;
};

struct RankPlan {
  int64_t rank = 0;
  std::vector<Buffer> buffers;
  std::vector<Input> inputs;
  std::vector<Output> outputs;
  std::vector<State> states;
  /// The actions of one step, in order.
  std::vector<Action> actions;
  int64_t arenaBytes = 0;
  /// Each thread has this much tile scratch.
  int64_t scratchBytes = 0;
  /// A file in the plan's folder.
  std::string constantsFile;
  /// The transfers with an end on this rank, in rising order of id.
  std::vector<Transfer> transfers;
  /// Each is started once and then waited for once in every step.
  std::vector<Message> messages;
  /// A plan for several devices lists all pages of the arena and the constants.
  std::vector<PageRun> arenaPages, constantPages;
  std::optional<RankCheckpoint> checkpoint;
};

struct Plan {
  /// This is "cpu", "cuda", or "none" for a plan without code, which cannot
  /// run.
  std::string target;
  std::optional<GpuTarget> gpu;
  /// The architecture of the code for the host, as `uname -m` prints it. This
  /// is empty if there is no such code, and in the plans of release 0.1, which
  /// are all for x86_64.
  std::string architecture;
  /// The processor that the kernels were compiled for, and the instruction
  /// sets that they need, by LLVM's names, such as "avx2".
  std::string cpu;
  std::vector<std::string> cpuFeatures;
  std::vector<Kernel> kernels;
  /// All ranks in order, or the one rank that was planned apart.
  std::vector<RankPlan> ranks;
  /// A rank that was planned apart has the size of its job here; otherwise 0.
  int64_t apartWorldSize = 0;
  /// A rank that was planned apart says what it sends, receives and waits for.
  MessageSummary summary;
  /// A plan has a checkpoint layout both here and in each rank, or nowhere.
  std::optional<JobCheckpoint> checkpoint;
};

/// These return the names in plan.json, such as "arena" and "group".
std::string_view spaceName(Space space);
std::string_view actionName(const Action &action);

/// Returns the kernel's name, or a plain one if the plan gives it none.
std::string nameOf(const Kernel &kernel);

/// Counts any padding too. Throws an Error if the shape or layout is invalid.
int64_t byteSize(const Buffer &buffer);

/// Throws an `invalid_record` Error if the rank has no such record.
const Transfer &transferOf(const RankPlan &rank, const MessagePart &part);
/// Returns the rank at the message's other end.
int64_t peerOf(const RankPlan &rank, const Message &message);

/// Returns a text such as "buffer 3 (arena float64[8], node 'u')".
std::string describeBuffer(const RankPlan &rank, BufferId id);

} // namespace dagplan::format
