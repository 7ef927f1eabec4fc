// Describes NVIDIA's GPUs to the passes, including their limits on the launch
// of an external kernel.

#include "dagplan/Compiler/Target/Machine.h"
#include "dagplan/Dialect/Plan/PlanOps.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace dagplan::codegen {
namespace {

/// Pads one to three extents with ones, if they are within `limits`.
std::optional<SmallVector<int64_t>> extentsOf(ArrayRef<int64_t> given,
                                              ArrayRef<int64_t> limits) {
  if (given.empty() || given.size() > limits.size())
    return std::nullopt;
  for (auto [extent, limit] : llvm::zip(given, limits))
    if (extent < 1 || extent > limit)
      return std::nullopt;
  SmallVector<int64_t> extents(given);
  extents.resize(limits.size(), 1);
  return extents;
}

bool isIdentifier(StringRef name) {
  return !name.empty() && !llvm::isDigit(name.front()) &&
         llvm::all_of(name,
                      [](char c) { return llvm::isAlnum(c) || c == '_'; });
}

Attribute lowerCudaVersion(dag::KernelOp kernel) {
  constexpr int64_t maxThreads = 1024;
  dag::GpuVersionAttr fields = kernel.getGpuVersion();
  auto expected = [&](StringRef what) {
    kernel.emitError("kernel '")
        << kernel.getSymName() << "': its cuda version needs " << what;
    return nullptr;
  };
  auto source = fields.getSource();
  auto entry = fields.getEntry();
  auto grid = extentsOf(fields.getGrid(), {INT32_MAX, 65535, 65535});
  auto block = extentsOf(fields.getBlock(), {maxThreads, maxThreads, 64});
  if (!source)
    return expected("a source");
  if (!entry || !isIdentifier(entry))
    return expected("an entry that is a C identifier");
  if (!grid)
    return expected(
        "a grid of 1 to 3 extents, at most [2147483647, 65535, 65535]");
  if (!block || llvm::product_of(*block) > maxThreads)
    return expected("a block of 1 to 3 extents, with at most 1024 threads in "
                    "all and 64 along the third");
  Builder builder(kernel.getContext());
  return builder.getAttr<plan::GpuExternKernelAttr>(
      builder.getAttr<plan::ExternKernelAttr>(kernel.getSymNameAttr(), entry,
                                              kernel.getParams(), source),
      builder.getDenseI64ArrayAttr(*grid),
      builder.getDenseI64ArrayAttr(*block));
}

} // namespace

Machine typicalGpu(int64_t generation) {
  return {.name = "sm_" + std::to_string(generation),
          .hasFma = true,
          .gpu = Gpu{
              .generation = generation,
              .hasMatrixUnits = generation >= 80,
              .pairsProducts = generation >= 90,
              // This gives each of about 128 multiprocessors 16 warps.
              .enoughThreads = 1 << 16,
              // Each of a multiprocessor's four schedulers gets one warp.
              .blockThreads = 128,
              .lineBytes = 128,
              // The driver reserves this much for every thread that the GPU can
              // hold, however few are launched: 4 GiB on an H100.
              .maxPrivateBytes = 16 << 10,
              // A multiprocessor holds 12 warps with the first, and 8 with the
              // second.
              .usualRegisters = 168,
              .maxRegisters = 255,
              // A sum takes two registers.
              .maxSums = 64,
              .maxLiveSums = 48,
              .lowerExternKernel = lowerCudaVersion,
          }};
}

} // namespace dagplan::codegen
