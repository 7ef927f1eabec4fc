// The interpreter's control flow: runs the warps of each block through
// divergent branches and barriers.

#include "Launch.h"
#include "KernelMemory.h"
#include "Warp.h"

#include "dagplan/Support/Fail.h"

#include <algorithm>
#include <cfenv>
#include <memory>
#include <numeric>

using dagplan::fail;

namespace standin {
namespace {

/// Runs the lanes that are furthest behind, so that branches meet again.
class WarpRunner {
public:
  WarpRunner(const Kernel &kernel, KernelMemory &memory, int index)
      : code(kernel.code.data()), registers(new Lanes[kernel.registers]) {
    std::fill_n(registers.get(), kernel.registers, Lanes{});
    warp = {registers.get(), kernel.constants.data(), &memory, index};
  }

  void start(const Launch &launch, uint64_t block);
  /// Runs until all lanes have exited, or wait at the barrier at `pc`.
  void run();

  Warp warp;
  size_t pc = 0;

private:
  struct Path {
    size_t pc;
    Mask lanes;
    bool isWaiting;
  };

  void enqueue(size_t at, Mask lanes, bool isWaiting = false);
  /// Runs from `pc` until the lanes split, stop, or get to `limit`. Returns
  /// whether they wait at a barrier.
  bool follow(Mask lanes, size_t limit);
  bool haveMembersArrived(const Instruction &instruction);

  const Instruction *code;
  std::unique_ptr<Lanes[]> registers;
  std::vector<Path> paths;
  Mask threads = 0;
};

uint32_t coordinate(uint64_t index, const Extents &extents, int axis) {
  for (int before = 0; before < axis; ++before)
    index /= extents[before];
  return index % extents[axis];
}

void WarpRunner::start(const Launch &launch, uint64_t block) {
  if (!threads)
    for (int lane = 0; lane < warpSize; ++lane) {
      uint64_t thread = warp.index * warpSize + lane;
      threads |= Mask(thread < product(launch.block)) << lane;
      registers[LaneIndex][lane] = lane;
      for (int axis = 0; axis < 3; ++axis) {
        registers[ThreadIndex + axis][lane] =
            coordinate(thread, launch.block, axis);
        registers[BlockExtent + axis][lane] = launch.block[axis];
        registers[GridExtent + axis][lane] = launch.grid[axis];
      }
    }
  for (int axis = 0; axis < 3; ++axis)
    registers[BlockIndex + axis].fill(coordinate(block, launch.grid, axis));
  warp.live = threads;
  enqueue(0, threads);
}

void WarpRunner::enqueue(size_t at, Mask lanes, bool isWaiting) {
  if (!lanes)
    return;
  auto path = std::ranges::lower_bound(paths, at, {}, &Path::pc);
  if (path != paths.end() && path->pc == at)
    *path = {at, path->lanes | lanes, false};
  else
    paths.insert(path, {at, lanes, isWaiting});
}

bool WarpRunner::haveMembersArrived(const Instruction &instruction) {
  Mask members = 0;
  warp.forEachActive([&](int lane) {
    Mask named = warp[instruction.sources[0]][lane];
    if (!(named >> lane & 1))
      fail("the lane is not in its own member mask");
    members |= named;
  });
  return !(members & warp.live & ~warp.active);
}

bool WarpRunner::follow(Mask lanes, size_t limit) {
  while (pc < limit) {
    const Instruction &instruction = code[pc];
    Mask active = lanes;
    if (instruction.guard.isRegister)
      active &= warp.predicate(instruction.guard) ^
                (instruction.guardNegated ? allLanes : 0);
    warp.active = active;
    if (!active) {
      ++pc;
    } else if (instruction.flow == Flow::Next) {
      if (instruction.rounding)
        std::fesetround(*instruction.rounding);
      instruction.run(warp, instruction);
      if (instruction.rounding)
        std::fesetround(FE_TONEAREST);
      ++pc;
    } else if (instruction.flow == Flow::Branch) {
      if (active != lanes) {
        enqueue(instruction.detail, active);
        enqueue(pc + 1, lanes & ~active);
        return false;
      }
      pc = instruction.detail;
    } else if (instruction.flow == Flow::Exit) {
      warp.live &= ~active;
      for (Path &path : paths)
        path.isWaiting = false;
      enqueue(pc + 1, lanes & ~active);
      return false;
    } else if (!haveMembersArrived(instruction)) {
      enqueue(pc, active, true);
      enqueue(pc + 1, lanes & ~active);
      return false;
    } else if (instruction.flow == Flow::Barrier) {
      if (active != threads)
        fail("divergent barrier: other lanes of the warp have exited");
      enqueue(pc + 1, active);
      return true;
    } else {
      instruction.run(warp, instruction);
      ++pc;
    }
  }
  enqueue(pc, lanes);
  return false;
}

void WarpRunner::run() {
  while (!paths.empty()) {
    auto next = std::ranges::find(paths, false, &Path::isWaiting);
    if (next == paths.end()) {
      pc = paths[0].pc;
      warp.lane = std::countr_zero(paths[0].lanes);
      fail("divergent barrier: other lanes of the warp wait elsewhere");
    }
    Path path = *next;
    next = paths.erase(next);
    pc = path.pc;
    if (follow(path.lanes, next == paths.end() ? SIZE_MAX : next->pc))
      return;
  }
}

} // namespace

Footprint execute(const Launch &launch, const FindRegion &findRegion,
                  std::mt19937 &random) {
  const Kernel &kernel = *launch.kernel;
  KernelMemory memory(launch, findRegion);
  std::vector<WarpRunner> warps;
  for (uint64_t first = 0; first < product(launch.block); first += warpSize)
    warps.emplace_back(kernel, memory, first / warpSize);
  std::vector<uint32_t> blocks(product(launch.grid));
  std::iota(blocks.begin(), blocks.end(), 0);
  std::ranges::shuffle(blocks, random);

  auto inWarp = [&](uint32_t block, WarpRunner &runner, auto action) {
    try {
      action();
    } catch (const dagplan::Error &error) {
      fail(launch.module->describeLine(kernel.code[runner.pc].line), ", block ",
           block, ", thread ", runner.warp.thread(), ": ", error.what());
    }
  };
  for (uint32_t block : blocks) {
    memory.startBlock();
    for (WarpRunner &runner : warps)
      runner.start(launch, block);
    do {
      std::ranges::shuffle(warps, random);
      for (WarpRunner &runner : warps)
        inWarp(block, runner, [&] { runner.run(); });
      for (WarpRunner &runner : warps)
        inWarp(block, runner, [&] {
          auto isElsewhere = [&](const WarpRunner &other) {
            return other.pc != runner.pc;
          };
          if (runner.warp.live && std::ranges::any_of(warps, isElsewhere))
            fail("divergent barrier: another warp has exited or waits "
                 "elsewhere");
        });
      memory.clock.syncBlock();
    } while (warps[0].warp.live);
  }
  return memory.footprint();
}

} // namespace standin
