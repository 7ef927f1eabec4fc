// Gives an external C kernel an entry with the plan's ABI, and compiles it with
// the system's C compiler or finds it in the cache.

#include "ExternKernel.h"

#include "Compiler/Target/Common/ExternArguments.h"
#include "Compiler/Target/Common/Subprocess.h"
#include "LinkKernels.h"
#include "dagplan/Format/KernelNames.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Files.h"
#include "dagplan/Support/Hash.h"
#include "dagplan/Support/StagedOutput.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Process.h"
#include "llvm/TargetParser/Host.h"

namespace dagplan::codegen {
namespace {

/// The symbol holds the kernel's name, so that a report of where a rank is can
/// show it. The graph's `entry` has been checked to be an identifier.
std::string cEntrySymbol(plan::ExternKernelAttr kernel) {
  // The importer has put the rank and a dot before the name.
  llvm::StringRef name = kernel.getName().getValue().split('.').second;
  bool fits = !name.empty() && llvm::all_of(name, [](char c) {
    return llvm::isAlnum(c) || c == '_';
  });
  return concat(format::externSymbolPrefix,
                fits ? name : kernel.getEntry().getValue());
}

/// Returns the kernel's source, followed by an entry that zeroes the outputs
/// and calls it.
std::string withCEntry(plan::ExternKernelAttr kernel) {
  std::string zeroing;
  std::vector<std::string> args;
  for (const auto &[role, dtype, bytes, address] :
       argumentsOf(kernel, "dagplan_args")) {
    if (role == dag::ParamRole::Out)
      zeroing +=
          concat("  __builtin_memset(", address, ", 0, ", bytes, "UL);\n");
    args.push_back(role == dag::ParamRole::Scalar
                       ? concat("*(", cType(dtype), " *)", address)
                       : address);
  }
  return concat(kernel.getSource().getValue(),
                "\n\n__attribute__((visibility(\"default\"))) void ",
                cEntrySymbol(kernel),
                "(void *const *dagplan_args, char *dagplan_scratch, long "
                "dagplan_tile) {\n",
                zeroing, "  ", kernel.getEntry().getValue(), "(",
                llvm::join(args, ", "), ");\n}\n");
}

/// Returns the first few errors in a compiler's log.
std::string firstErrors(llvm::StringRef log) {
  llvm::SmallVector<llvm::StringRef> lines;
  for (llvm::StringRef line : llvm::split(log, '\n'))
    if (lines.size() < 3 &&
        (line.contains("error") || line.contains("undefined")))
      lines.push_back(line.take_front(200));
  return llvm::join(lines, "\n  ");
}

std::string defaultCompiler(Architecture architecture) {
  return llvm::sys::getProcessTriple().starts_with(architecture.name)
             ? "cc"
             : concat(architecture.name, "-linux-gnu-gcc");
}

bool isCodeFor(Architecture architecture, llvm::StringRef library) {
  auto file = llvm::expectedToOptional(
      llvm::object::ObjectFile::createObjectFile({library, ""}));
  return file &&
         (*file)->getArch() == llvm::Triple(architecture.name).getArch();
}

/// Runs the system's C compiler on one source. The source goes through standard
/// input, so that neither the library nor the key holds a temporary name.
class CCompiler {
public:
  CCompiler(llvm::StringRef kernel, const std::string &source,
            Architecture architecture)
      : kernel(kernel), source(source), architecture(architecture),
        name(llvm::sys::Process::GetEnv("CC").value_or(
            defaultCompiler(architecture))) {
    llvm::ErrorOr<std::string> found = llvm::sys::findProgramByName(name);
    if (!found || !llvm::sys::fs::can_execute(*found))
      fail("kernel '", kernel, "' needs a C compiler, and '", name,
           "' was not found");
    program = *found;
  }

  /// Returns a key for the cache. It hashes the compiler's executable, what the
  /// compiler says of its version, options and search paths, and the source
  /// with its headers and macros. There is no key if the assembler may read
  /// further files.
  std::optional<std::string> key() const {
    auto binary = llvm::MemoryBuffer::getFile(program);
    if (!binary)
      return std::nullopt;
    auto [succeeded, text, log] = run({"-E", "-dD", "-v"});
    if (!succeeded || llvm::StringRef(text).contains(".incbin") ||
        llvm::StringRef(text).contains(".include"))
      return std::nullopt;
    return toHex(hashBytes(concat(toHex(hashBytes((*binary)->getBuffer())),
                                  architecture.name, llvm::join(linkFlags, " "),
                                  log, text)));
  }

  std::string compile() const {
    TemporaryFolder work;
    // Only the real math library can show that a function is defined nowhere.
    std::string library = link(work.path(), {"-Wl,--no-undefined", "-lm"});
    if (!isCodeFor(architecture, library))
      fail("kernel '", kernel, "' needs a C compiler for ", architecture.name,
           ", and '", name, "' is not one; name another in $CC");
    // The stub would not bring in glibc's vector functions.
    if (!llvm::StringRef(library).contains(mathLibraryName) ||
        llvm::StringRef(library).contains("libmvec.so"))
      return library;
    // It has left this machine's versions of its functions in the result.
    writeFile(work.path() / "libm.so", mathLibraryStub(architecture));
    return link(work.path(),
                {"-L", work.path().native(), "-Wl,--no-as-needed", "-lm"});
  }

private:
  static constexpr auto linkFlags =
      std::to_array<llvm::StringRef>({"-shared", "-Wl,-Bsymbolic"});

  std::string link(const std::filesystem::path &folder,
                   llvm::ArrayRef<llvm::StringRef> libraries) const {
    std::string library = folder / "kernel.so";
    llvm::SmallVector<llvm::StringRef> args(linkFlags.begin(), linkFlags.end());
    llvm::append_range(args, libraries);
    args.append({"-o", library});
    if (ProgramResult outcome = run(args); !outcome.succeeded)
      fail("kernel '", kernel, "' does not compile:\n  ",
           firstErrors(outcome.errors));
    return readFile(library);
  }

  /// The flags fix the rounding and the sign of `char`, whose defaults differ
  /// between architectures.
  ProgramResult run(llvm::ArrayRef<llvm::StringRef> more) const {
    llvm::SmallVector<llvm::StringRef> args{
        name,
        "-O2",
        "-ffp-contract=off",
        "-fsigned-char",
        "-fPIC",
        "-fvisibility=hidden",
        "-Werror=implicit-function-declaration",
        "-Werror=int-conversion",
        "-xc",
        "-"};
    llvm::append_range(args, more);
    return runProgram(program, args, source);
  }

  llvm::StringRef kernel, source;
  Architecture architecture;
  std::string name, program;
};

std::string findOrCompile(const CCompiler &compiler, const ObjectCache &cache) {
  std::optional<std::string> key = cache.isOn() ? compiler.key() : std::nullopt;
  if (!key)
    return compiler.compile();
  if (std::optional<std::string> known = cache.find(*key))
    return std::move(*known);
  std::string library = compiler.compile();
  // A header may have changed during the compilation.
  if (compiler.key() == key)
    cache.add(*key, library);
  return library;
}

} // namespace

CompiledKernel compileExternKernel(plan::ExternKernelAttr kernel,
                                   Architecture architecture,
                                   const ObjectCache &cache) {
  std::string source = withCEntry(kernel);
  std::string library = "extern-" + toHex(hashBytes(source)) + ".so";
  std::string code =
      findOrCompile({kernel.getName().getValue(), source, architecture}, cache);
  return {.library = library,
          .symbol = cEntrySymbol(kernel),
          .files = {{library, std::move(code)}}};
}

} // namespace dagplan::codegen
