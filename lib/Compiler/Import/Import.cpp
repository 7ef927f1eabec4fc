// Imports the files of all ranks in parallel, joins them into one module, and
// turns exceptions into diagnostics.

#include "dagplan/Compiler/Import/Import.h"
#include "GraphFile.h"
#include "LocatedError.h"
#include "MlirFile.h"

#include "dagplan/Support/Files.h"
#include "dagplan/Support/Spelling.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/Threading.h"
#include "mlir/IR/Verifier.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/MemoryBufferRef.h"

using namespace mlir;
namespace fs = std::filesystem;

namespace dagplan {
namespace {

using importer::LocatedError;

/// Hidden files are left out, as a shell's pattern would leave them.
std::vector<std::string> listGraphFiles(const std::string &folder) {
  std::vector<std::string> files;
  for (const fs::directory_entry &entry : fs::directory_iterator(folder)) {
    std::string name = entry.path().filename();
    if (!name.starts_with('.') &&
        (name.ends_with(".json") || name.ends_with(".json.gz")))
      files.push_back(entry.path());
  }
  if (files.empty())
    fail(folder, ": the folder has no .json or .json.gz file");
  llvm::sort(files);
  return files;
}

std::vector<std::string> expandFolders(ArrayRef<std::string> paths) {
  std::vector<std::string> files;
  for (const std::string &path : paths)
    if (fs::is_directory(path))
      llvm::append_range(files, listGraphFiles(path));
    else
      files.push_back(path);
  for (const std::string &file : files)
    requireRegularFile(file);
  return files;
}

/// Emits each warning once, however many ranks have it.
void emitWarnings(ArrayRef<importer::Warnings> ofFiles) {
  importer::Warnings all;
  for (const importer::Warnings &warnings : ofFiles)
    all.insert(warnings.begin(), warnings.end());
  for (const auto &[text, location] : all)
    emitWarning(location, text);
}

OwningOpRef<ModuleOp> importJsonFiles(MLIRContext &context,
                                      ArrayRef<std::string> files,
                                      const Sizes &sizes, Paths &archives) {
  archives.resize(files.size());
  Location unknown = UnknownLoc::get(&context);
  std::vector<OwningOpRef<ModuleOp>> modules(files.size());
  std::vector<std::exception_ptr> errors(files.size());
  std::vector<importer::Warnings> warnings(files.size());
  parallelFor(&context, 0, files.size(), [&](size_t k) {
    modules[k] = ModuleOp::create(unknown);
    try {
      archives[k] =
          importer::importFile(*modules[k], files[k], sizes, warnings[k]);
    } catch (...) {
      errors[k] = std::current_exception();
    }
  });
  emitWarnings(warnings);
  OwningOpRef<ModuleOp> module = ModuleOp::create(unknown);
  Block::OpListType &ops = module->getBody()->getOperations();
  for (auto [ofFile, error] : llvm::zip(modules, errors)) {
    if (error)
      std::rethrow_exception(error);
    ops.splice(ops.end(), ofFile->getBody()->getOperations());
  }
  return module;
}

/// Puts the ranks last and in order, and checks that they are distinct and
/// agree on the world's size.
void orderRanks(ModuleOp module, StringRef firstFile) {
  auto ranks = llvm::to_vector(module.getOps<dag::RankOp>());
  if (ranks.empty())
    fail(firstFile, ": it has no dag.rank");
  std::ranges::sort(ranks, {}, [](dag::RankOp rank) { return rank.getRank(); });
  for (auto [before, rank] : llvm::zip(ranks, llvm::drop_begin(ranks))) {
    if (rank.getRank() == before.getRank())
      throw LocatedError(rank.getLoc(), "this rank is also given by " +
                                            dag::describeNode(before.getLoc()));
    if (rank.getWorldSize() != before.getWorldSize())
      throw LocatedError(rank.getLoc(),
                         concat("world_size is ", rank.getWorldSize(), ", but ",
                                before.getWorldSize(), " in ",
                                dag::describeNode(before.getLoc())));
  }
  for (dag::RankOp rank : ranks)
    rank->moveBefore(module.getBody(), module.getBody()->end());
}

/// A size that no node uses is misspelt, or was given for IR whose shapes are
/// already fixed, so it is an error.
void checkSizesWereUsed(ModuleOp module, Sizes unused) {
  if (unused.empty())
    return;
  SmallVector<StringRef> known;
  module.walk([&](dag::SizeOp size) {
    known.push_back(size.getName());
    auto given = unused.find(size.getName().str());
    if (given != unused.end() && given->second == size.getValueAttr().getInt())
      unused.erase(given);
  });
  for (const auto &[name, value] : unused)
    fail("--size ", name, "=", value, ": the graph has no free size '", name,
         "'", didYouMean(name, known));
}

OwningOpRef<ModuleOp> checkModule(OwningOpRef<ModuleOp> module,
                                  StringRef firstFile, bool isVerified,
                                  const Sizes &sizes) {
  orderRanks(*module, firstFile);
  if (!isVerified && failed(verify(*module)))
    return nullptr;
  checkSizesWereUsed(*module, sizes);
  return module;
}

OwningOpRef<ModuleOp> importOrThrow(MLIRContext &context,
                                    ArrayRef<std::string> paths,
                                    const Sizes &sizes, Paths &filesRead) {
  std::vector<std::string> files = expandFolders(paths);
  if (files.empty())
    fail("no graph was given");
  bool isMlir = llvm::any_of(files, [](const std::string &file) {
    return file.ends_with(".mlir") || file.ends_with(".mlirbc");
  });
  if (isMlir && files.size() > 1)
    fail("a .mlir file holds all ranks, and cannot be given with other files");
  OwningOpRef<ModuleOp> module =
      isMlir ? importer::importMlirFile(context, files.front())
             : importJsonFiles(context, files, sizes, filesRead);
  llvm::append_range(filesRead, files);
  if (!module)
    return nullptr;
  return checkModule(std::move(module), files.front(), isMlir, sizes);
}

OwningOpRef<ModuleOp>
withDiagnostics(MLIRContext &context,
                function_ref<OwningOpRef<ModuleOp>()> import) {
  context.loadDialect<dag::DagDialect>();
  try {
    return import();
  } catch (const LocatedError &error) {
    emitError(error.location, error.message);
  } catch (const std::exception &error) {
    emitError(UnknownLoc::get(&context), error.what());
  }
  return nullptr;
}

} // namespace

OwningOpRef<ModuleOp> importGraph(MLIRContext &context,
                                  ArrayRef<std::string> paths,
                                  const Sizes &sizes, Paths *filesRead) {
  Paths unwanted;
  return withDiagnostics(context, [&] {
    return importOrThrow(context, paths, sizes,
                         filesRead ? *filesRead : unwanted);
  });
}

OwningOpRef<ModuleOp> importGraph(MLIRContext &context, const GraphText &graph,
                                  const Sizes &sizes) {
  return withDiagnostics(context, [&]() -> OwningOpRef<ModuleOp> {
    if (isBytecode(llvm::MemoryBufferRef(graph.json, "graph"))) {
      OwningOpRef<ModuleOp> read =
          importer::importBytecode(context, graph.json);
      return read ? checkModule(std::move(read), "graph", /*isVerified=*/true,
                                sizes)
                  : nullptr;
    }
    OwningOpRef<ModuleOp> module = ModuleOp::create(UnknownLoc::get(&context));
    importer::Warnings warnings;
    llvm::scope_exit warn([&] { emitWarnings(warnings); });
    importer::importFile(*module, "graph", sizes, warnings, &graph);
    return checkModule(std::move(module), "graph", /*isVerified=*/false, sizes);
  });
}

OwningOpRef<ModuleOp> readMlir(MLIRContext &context, const std::string &path) {
  return withDiagnostics(
      context, [&] { return importer::parseMlirFile(context, path); });
}

} // namespace dagplan
