// Sorts a launch's accesses into those that move through a buffer in step with
// the rows, and gathers, whose addresses are sampled.

#include "DescribeTask.h"

#include "SampleAddresses.h"
#include "dagplan/Format/Placement/Errors.h"

using namespace mlir;

namespace dagplan::placement {
namespace {

constexpr int64_t maxThreadsSampled = 1024, maxSamples = 4096;

class AccessFinder {
public:
  AccessFinder(plan::LaunchOp launch, const Problem &problem,
               const DenseMap<Value, size_t> &tensorIds, Task &task)
      : launch(launch), problem(problem), task(task) {
    for (Value buffer : launch->getOperands())
      ids.push_back(tensorIds.at(buffer));
  }

  void run() {
    auto kernel = dyn_cast<plan::DeviceKernelAttr>(launch.getKernel());
    task.isExternal = !kernel;
    if (kernel)
      readRows(kernel);
    else
      follows.assign(ids.size(), -1);
    // Where in a buffer a thread goes matters only if it has several pages.
    if (kernel && llvm::any_of(ids, [&](size_t id) {
          return problem.tensors[id].bytes() > problem.pageBytes;
        }))
      return addSampled();
    for (size_t buffer = 0; buffer < ids.size(); ++buffer) {
      if (tensorOf(buffer).bytes() == 0)
        continue;
      if (follows[buffer] >= 0)
        task.traversals.push_back({ids[buffer], slabBytes(buffer)});
      else
        task.gathers.push_back(
            {ids[buffer], tensorOf(buffer).bytes() * task.tiles()});
    }
  }

private:
  const Tensor &tensorOf(size_t buffer) const {
    return problem.tensors[ids[buffer]];
  }

  /// Returns the size of the part of a buffer that the rows pass through once.
  int64_t slabBytes(size_t buffer) const {
    const Tensor &tensor = tensorOf(buffer);
    return tensor.itemBytes *
           llvm::product_of(ArrayRef(tensor.shape).drop_front(follows[buffer]));
  }

  void readRows(plan::DeviceKernelAttr kernel) {
    if (!launch.getRows())
      fail("a launch needs rows, tile_rows, and follows for each buffer");
    task.rows = launch.getRowsAttr().getInt();
    task.tileRows = launch.getTileRowsAttr().getInt();
    if (kernel.getThreads() < task.tileRows)
      fail("a launch needs rows, and a thread for each row of a tile");
    lanes = kernel.getThreads() / task.tileRows;
    follows.assign(*launch.getFollows());
    for (auto [buffer, axis] : llvm::enumerate(follows))
      if (axis >= std::ssize(tensorOf(buffer).shape))
        fail("a launch follows axis ", axis, ", which its buffer lacks");
  }

  /// Divides the threads into equal ranges, and picks one thread from each.
  void chooseThreads() {
    int64_t all = checkedProduct(task.rows, lanes, "the number of threads");
    int64_t count = std::min(all, maxThreadsSampled);
    for (int64_t k = 0; k < count; ++k) {
      auto first = int64_t(__int128_t(all) * k / count);
      auto end = int64_t(__int128_t(all) * (k + 1) / count);
      threads.push_back(first + int64_t(scramble(k, 0) % (end - first)));
    }
  }

  /// Returns whether the address rises in proportion to the row for nearly all
  /// threads. A stencil's reads do, but those of a reversal or a short slice do
  /// not.
  bool followsRows(const Address &address) const {
    size_t buffer = address.buffer;
    if (follows[buffer] < 0 || address.isIndirect || address.offsets.empty())
      return false;
    const Tensor &tensor = tensorOf(buffer);
    int64_t slab = slabBytes(buffer) / tensor.itemBytes;
    int64_t extent = tensor.shape[follows[buffer]];
    // A stencil's thread takes a few positions along the axis.
    double strip = task.rows > extent ? double(slab) / double(task.rows) : 1;
    double slack = 0.01 + std::clamp(strip, 1.0, 4.0) /
                              double(std::min(task.rows, extent));
    size_t outliers = 0;
    for (auto [thread, offset] : llvm::zip_equal(threads, address.offsets)) {
      int64_t row = thread / lanes;
      outliers += std::abs(double(offset % slab) / double(slab) -
                           double(row) / double(task.rows)) > slack;
    }
    return 20 * outliers <= threads.size();
  }

  /// Adds a gather whose samples are drawn from the addresses in proportion to
  /// how often each is used.
  void addGather(size_t buffer, ArrayRef<const Address *> addresses) {
    std::vector<double> timesUpTo;
    double times = 0;
    for (const Address *address : addresses)
      timesUpTo.push_back(times += address->times);
    if (times <= 0)
      return;
    int64_t itemBytes = tensorOf(buffer).itemBytes;
    Gather &gather = task.gathers.emplace_back(Gather{
        ids[buffer],
        int64_t(std::min(times * double(task.rows * lanes) * double(itemBytes),
                         0x1p60))});
    if (addresses.front()->offsets.empty() ||
        tensorOf(buffer).bytes() <= problem.pageBytes)
      return;
    assert(!threads.empty() && "a launch has at least one row");
    size_t rounds = std::min(addresses.size(), maxSamples / threads.size());
    for (size_t k = 0; k < threads.size(); ++k)
      for (size_t round = 0; round < rounds; ++round) {
        double draw =
            (double(round) + double(scramble(k, round) >> 11) * 0x1p-53) /
            double(rounds) * times;
        size_t which = std::min<size_t>(llvm::upper_bound(timesUpTo, draw) -
                                            timesUpTo.begin(),
                                        addresses.size() - 1);
        gather.samples.push_back({threads[k] / lanes / task.tileRows,
                                  addresses[which]->offsets[k] * itemBytes});
      }
  }

  void addSampled() {
    chooseThreads();
    struct BufferAccesses {
      bool isSwept = false;
      SmallVector<const Address *> known, unknown;
    };
    std::vector<BufferAccesses> byBuffer(ids.size());
    std::vector<Address> addresses = sampleAddresses(launch, threads);
    for (const Address &address : addresses) {
      BufferAccesses &kinds = byBuffer[address.buffer];
      if (followsRows(address))
        kinds.isSwept = true;
      else
        (address.offsets.empty() ? kinds.unknown : kinds.known)
            .push_back(&address);
    }
    for (auto [buffer, kinds] : llvm::enumerate(byBuffer)) {
      if (kinds.isSwept)
        task.traversals.push_back({ids[buffer], slabBytes(buffer)});
      addGather(buffer, kinds.known);
      addGather(buffer, kinds.unknown);
    }
  }

  plan::LaunchOp launch;
  const Problem &problem;
  Task &task;
  /// These have an entry for each of the launch's buffers.
  SmallVector<size_t> ids;
  SmallVector<int64_t> follows;
  /// The number of threads that compute one row.
  int64_t lanes = 1;
  std::vector<int64_t> threads;
};

} // namespace

Task describeTask(plan::GroupOp group, const Problem &problem,
                  const DenseMap<Value, size_t> &tensorIds) {
  Block &body = *group.getBody();
  if (!llvm::hasSingleElement(body) || !isa<plan::LaunchOp>(body.front()))
    fail("a group on a GPU is one launch");
  Task task{.flops = int64_t(group.getFlops())};
  AccessFinder(cast<plan::LaunchOp>(body.front()), problem, tensorIds, task)
      .run();
  if (task.tiles() != int64_t(group.getTiles()))
    fail("the rows of a launch fill ", task.tiles(), " tiles, not ",
         group.getTiles());
  return task;
}

} // namespace dagplan::placement
