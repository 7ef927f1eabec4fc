#pragma once

#include "dagplan/Compiler/Target/Target.h"
#include "dagplan/Format/Device.h"

#include "mlir/IR/Attributes.h"

#include <filesystem>
#include <optional>

namespace dagplan::codegen {

struct CompiledKernel {
  /// A file in the plan's folder.
  std::string library;
  std::string symbol;
  std::optional<format::DeviceKernel> device;
};

/// Compiles kernel attributes of the plan dialect, on all cores, into shared
/// libraries and PTX files in `folder`. Equal arguments give equal files.
/// Objects are kept in the folder `cache`, if there is one. Throws an Error.
std::vector<CompiledKernel>
compileKernels(llvm::ArrayRef<mlir::Attribute> kernels, const Target &target,
               const std::optional<std::filesystem::path> &cache,
               const std::filesystem::path &folder, const GpuTarget &gpu = {});

/// $DAGPLAN_CACHE, or "dagplan" in the user's folder of caches.
std::optional<std::filesystem::path> defaultCacheFolder();

} // namespace dagplan::codegen
