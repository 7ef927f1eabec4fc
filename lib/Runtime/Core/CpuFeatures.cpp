// Finds out whether this processor has the instruction sets that a plan needs.

#include "dagplan/Runtime/Core/Host.h"

#include <algorithm>
#include <array>
#include <string_view>

#ifdef __x86_64__
#include <cpuid.h>
#include <immintrin.h>
#else
#include <sys/auxv.h>
#endif

namespace dagplan::runtime {
namespace {

#ifdef __x86_64__

enum Register : uint8_t { Eax, Ebx, Ecx, Edx };

/// The bits of XCR0 that show that the operating system saves these registers.
constexpr unsigned avx = 0x6, avx512 = 0xe6;

/// Where CPUID reports an instruction set, and the bits of XCR0 that it needs.
struct Feature {
  std::string_view name;
  unsigned leaf;
  Register word;
  unsigned bit, savedState = 0;
};

/// The x86-64 baseline, and every feature that the compiler's X86 target can
/// record in a plan.
constexpr auto known = std::to_array<Feature>({
    {"sse", 1, Edx, 25},
    {"sse2", 1, Edx, 26},
    {"sse3", 1, Ecx, 0},
    {"ssse3", 1, Ecx, 9},
    {"fma", 1, Ecx, 12, avx},
    {"sse4.1", 1, Ecx, 19},
    {"sse4.2", 1, Ecx, 20},
    {"popcnt", 1, Ecx, 23},
    {"avx", 1, Ecx, 28, avx},
    {"bmi", 7, Ebx, 3},
    {"avx2", 7, Ebx, 5, avx},
    {"bmi2", 7, Ebx, 8},
    {"avx512f", 7, Ebx, 16, avx512},
    {"avx512dq", 7, Ebx, 17, avx512},
    {"avx512bw", 7, Ebx, 30, avx512},
    {"avx512vl", 7, Ebx, 31, avx512},
});

bool hasBit(const Feature &feature) {
  std::array<unsigned, 4> words{};
  __get_cpuid_count(feature.leaf, 0, &words[Eax], &words[Ebx], &words[Ecx],
                    &words[Edx]);
  return (words[feature.word] >> feature.bit & 1) != 0;
}

[[gnu::target("xsave")]] uint64_t savedState() {
  return hasBit({"osxsave", 1, Ecx, 27}) ? _xgetbv(0) : 0;
}

bool hasFeature(std::string_view name) {
  static const uint64_t saved = savedState();
  const Feature *feature = std::ranges::find(known, name, &Feature::name);
  return feature != known.end() && hasBit(*feature) &&
         (feature->savedState & ~saved) == 0;
}

#else

/// The compiler's AArch64 target records no other feature.
bool hasFeature(std::string_view name) {
  return name == "neon" && (getauxval(AT_HWCAP) & HWCAP_ASIMD) != 0;
}

#endif

} // namespace

std::vector<std::string>
missingCpuFeatures(const std::vector<std::string> &features) {
  std::vector<std::string> missing;
  std::ranges::remove_copy_if(features, std::back_inserter(missing),
                              hasFeature);
  return missing;
}

} // namespace dagplan::runtime
