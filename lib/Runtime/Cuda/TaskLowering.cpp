// Builds the launches and copies of each kind of device task, and notes the
// memory that they read and write.

#include "TaskLowering.h"

#include "Runtime/Core/UpdateGeometry.h"
#include "dagplan/Runtime/Core/LayoutConverter.h"
#include "dagplan/Support/Array.h"

#include <algorithm>
#include <bit>
#include <cassert>

using namespace dagplan::format;

namespace dagplan::runtime::gpu {
namespace {

using cuda::addressOf;
using cuda::driver;

/// Returns the largest power of two, up to 16, that divides `bytes`.
uint64_t unitFor(uint64_t bytes) {
  return uint64_t{1} << std::countr_zero(bytes | 16);
}

class Lowerer {
public:
  Lowerer(const LoweringContext &context, size_t action, int parity)
      : context(context), plan(context.plan), memory(context.memory),
        action(action), parity(parity) {}

  void operator()(const Group *group) {
    assert(group->launches.size() == 1 && "the verifier allows no more");
    const Launch &launch = group->launches.front();
    const DeviceKernel &kernel =
        *context.folder.header().kernels[launch.kernel].device;
    std::vector<uint64_t> arguments;
    for (BufferId id : launch.reads)
      arguments.push_back(read(onDevice(id)));
    for (BufferId id : launch.writes)
      arguments.push_back(write(onDevice(id)));
    size_t addresses = arguments.size();
    arguments.insert(arguments.end(), launch.parameters.begin(),
                     launch.parameters.end());

    bool isExternal = !kernel.grid.empty();
    if (isExternal)
      for (BufferId id : launch.writes)
        zero(id);
    std::vector<TileShare> shares = group->shares;
    if (shares.empty() || isExternal)
      shares = {{0, group->tiles, 0}};
    std::map<int64_t, std::vector<uint64_t>> wordsByDevice;
    for (const TileShare &share : shares) {
      auto [words, isNew] = wordsByDevice.try_emplace(share.device);
      if (isNew)
        words->second = wordsFor(arguments, addresses, share.device);
      words->second[size_t(DeviceWord::FirstTile)] = share.first;
      addLaunch(share.device,
                context.gpuPool.kernel(*context.grid[share.device],
                                       context.folder, launch.kernel),
                isExternal
                    ? kernel.grid
                    : std::vector<int64_t>{share.end - share.first, 1, 1},
                kernel.block, kernel.sharedBytes, words->second,
                size_t(DeviceWord::Arguments) + addresses);
    }
  }

  void operator()(const Update *update) {
    UpdateGeometry geometry(plan, *update);
    uint64_t rowBytes = geometry.rowBytes, unit = unitFor(rowBytes);
    uint64_t unitsPerBlock = geometry.count * rowBytes / unit;
    launch(memory.deviceOf(update->array),
           CopyRows{.units = geometry.blocks * unitsPerBlock,
                    .unitBytes = unit,
                    .to = write(onDevice(update->array)),
                    .from = read(onDevice(update->rows)),
                    .unitsPerBlock = unitsPerBlock,
                    .blockStride = geometry.extent * rowBytes,
                    .start = read(onDevice(update->start)),
                    .startBytes = uint64_t(geometry.startBytes),
                    .bitsAboveSign = uint64_t(geometry.bitsAboveSign),
                    .maxStart = uint64_t(geometry.extent - geometry.count),
                    .rowBytes = rowBytes,
                    .fault = writeFault()});
  }

  void operator()(const Check *check) {
    Range bools = onDevice(check->failed);
    launch(memory.deviceOf(check->failed),
           FindTrue{uint64_t(bools.bytes), read(bools), writeFault()});
  }

  void operator()(const Conversion &conversion) {
    uint64_t from = read(onDevice(conversion.from));
    uint64_t to = write(onDevice(conversion.to));
    if (conversion.fromLayout != conversion.toLayout)
      return convert(conversion, from, to);
    for (auto [begin, end, device] : memory.rangesByDevice(conversion.to))
      copyByKernel(device, to + begin, from + begin, end - begin);
  }

  void operator()(const Download &download) {
    for (auto [from, to] : download.copies)
      transfer(memory.deviceOf(from), onHost(to), onDevice(from));
  }

  void operator()(const Upload &upload) {
    transfer(memory.deviceOf(upload.buffer), onDevice(upload.buffer),
             onHost(upload.buffer));
  }

  void operator()(const Signal &signal) {
    for (const MessagePart &part : plan.messages[signal.message].parts)
      read(onHost(part.staged));
    std::span<Fault> faults = memory.faults();
    read({addressOf(faults.data()), int64_t(faults.size_bytes())});
    work.byDevice[0].emplace_back(
        [event =
             context.signals[signal.message].get()](cuda::StreamHandle stream) {
          driver().eventRecord(event, stream, cuda::eventRecordExternal);
        });
  }

  Work work;

private:
  Range onDevice(BufferId id) const {
    return {memory.symbol(id, parity), byteSize(plan.buffers[id])};
  }
  Range onHost(BufferId id) const {
    return {addressOf(memory.mirror(id)), byteSize(plan.buffers[id])};
  }

  /// These note that the work uses a range, and return its address.
  uint64_t read(Range range) { return work.reads.emplace_back(range).begin; }
  uint64_t write(Range range) { return work.writes.emplace_back(range).begin; }
  uint64_t writeFault() {
    return write({addressOf(&memory.faults()[action]), sizeof(Fault)});
  }

  /// Returns the patch for `words`, or null if none of the first `addresses` is
  /// movable. The later ones are numbers, which may look like symbols.
  std::shared_ptr<Patch> patchFor(const std::vector<uint64_t> &words,
                                  size_t addresses) {
    Patch patch{words};
    for (size_t k = 0; k < std::min(addresses, words.size()); ++k)
      if (std::optional<MovableAddress> address = memory.resolve(words[k]))
        patch.addresses.emplace_back(k, *address);
    if (patch.addresses.empty())
      return nullptr;
    return work.patches.emplace_back(std::make_shared<Patch>(std::move(patch)));
  }

  std::vector<uint64_t> wordsFor(const std::vector<uint64_t> &arguments,
                                 size_t addresses, int64_t device) {
    std::vector<uint64_t> words(static_cast<size_t>(DeviceWord::Arguments));
    if (std::ssize(arguments) <= maxInlineWords) {
      words.insert(words.end(), arguments.begin(), arguments.end());
      return words;
    }
    words.push_back(
        memory.addTable(device, std::as_bytes(std::span(arguments))));
    if (std::shared_ptr<Patch> patch = patchFor(arguments, addresses))
      patch->table = words.back();
    return words;
  }

  void addLaunch(int64_t device, cuda::FunctionHandle function,
                 std::span<const int64_t> grid, std::span<const int64_t> block,
                 int64_t sharedBytes, const std::vector<uint64_t> &words,
                 size_t addresses) {
    std::shared_ptr<Patch> patch = patchFor(words, addresses);
    if (!patch)
      return work.byDevice[device].push_back(
          makeLaunch(function, grid, block, sharedBytes, words));
    patch->gpu = context.grid[device];
    patch->kernel = {.function = function,
                     .sharedBytes = unsigned(sharedBytes)};
    std::ranges::copy(grid, patch->kernel.extents.begin());
    std::ranges::copy(block, patch->kernel.extents.begin() + 3);
    work.byDevice[device].emplace_back(
        [patch](cuda::StreamHandle stream) { patch->capture(stream); });
  }

  /// A `from` of 0 gives zeros. Movable memory is always copied this way, since
  /// the driver limits where a graph's own copies may be moved to.
  void copyByKernel(int64_t device, uint64_t to, uint64_t from,
                    uint64_t bytes) {
    uint64_t unit = unitFor(bytes), units = bytes / unit;
    launch(device, CopyRows{units, unit, to, from, units});
  }

  void zero(BufferId id) {
    if (Range all = onDevice(id); memory.resolve(all.begin))
      return copyByKernel(0, all.begin, 0, all.bytes);
    for (auto [begin, end, device] : memory.rangesByDevice(id))
      if (end > begin)
        work.byDevice[0].emplace_back(
            [to = onDevice(id).begin + begin,
             bytes = end - begin](cuda::StreamHandle stream) {
              driver().memsetAsync(to, 0, bytes, stream);
            });
  }

  void transfer(int64_t device, Range to, Range from) {
    if (memory.resolve(to.begin) || memory.resolve(from.begin))
      return copyByKernel(device, write(to), read(from), to.bytes);
    work.byDevice[device].emplace_back(
        [to = write(to), from = read(from),
         bytes = to.bytes](cuda::StreamHandle stream) {
          driver().memcpyAsync(to, from, bytes, stream);
        });
  }

  /// Launches the built-in kernel that takes `Arguments`. None of its other
  /// words is as large as a symbol.
  template <typename Arguments>
  void launch(int64_t device, const Arguments &arguments) {
    constexpr int64_t threads = 128;
    auto words = std::bit_cast<
        std::array<uint64_t, sizeof arguments / sizeof(uint64_t)>>(arguments);
    int64_t blocks = (std::max<int64_t>(arguments.units, 1) - 1) / threads + 1;
    addLaunch(device,
              context.gpuPool.builtin(*context.grid[device], Arguments::kernel),
              std::array<int64_t, 3>{blocks, 1, 1},
              std::array<int64_t, 3>{threads, 1, 1}, 0,
              {words.begin(), words.end()}, words.size());
  }

  void convert(const Conversion &conversion, uint64_t from, uint64_t to) {
    const Buffer &array = plan.buffers[conversion.array];
    int64_t itemBytes = itemSize(array.dtype);
    auto source = LayoutConverter::stridesOf(itemBytes, array.shape,
                                             conversion.fromLayout);
    auto target =
        LayoutConverter::stridesOf(itemBytes, array.shape, conversion.toLayout);
    std::vector<ConvertLayout::Axis> axes;
    for (size_t k = array.shape.size(); k-- > 0;)
      axes.push_back({alignUp(array.shape[k], target[k].tile), array.shape[k],
                      std::bit_cast<ConvertLayout::Strides>(target[k]),
                      std::bit_cast<ConvertLayout::Strides>(source[k])});
    int64_t device = memory.deviceOf(conversion.array);
    launch(device,
           ConvertLayout{
               uint64_t(byteSize(plan.buffers[conversion.to]) / itemBytes),
               uint64_t(itemBytes), to, from,
               memory.addTable(device, std::as_bytes(std::span(axes))),
               axes.size()});
  }

  const LoweringContext &context;
  const RankPlan &plan;
  GpuMemory &memory;
  size_t action;
  int parity;
};

} // namespace

Work lower(const LoweringContext &context, const DeviceTask &task, int parity) {
  Lowerer lowerer(context, task.action, parity);
  std::visit(lowerer, task.work);
  return std::move(lowerer.work);
}

Operation makeLaunch(cuda::FunctionHandle function,
                     std::span<const int64_t> grid,
                     std::span<const int64_t> block, int64_t sharedBytes,
                     std::vector<uint64_t> words) {
  std::array<int64_t, 6> extents{grid[0],  grid[1],  grid[2],
                                 block[0], block[1], block[2]};
  return [=, words = std::move(words)](cuda::StreamHandle stream) mutable {
    void *parameter = words.data();
    driver().launchKernel(function, extents[0], extents[1], extents[2],
                          extents[3], extents[4], extents[5], sharedBytes,
                          stream, &parameter, nullptr);
  };
}

} // namespace dagplan::runtime::gpu
