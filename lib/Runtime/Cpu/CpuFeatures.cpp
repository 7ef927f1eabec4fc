#include "dagplan/Runtime/Core/Host.h"

#include <algorithm>
#include <array>

#include <cpuid.h>
#include <immintrin.h>

namespace dagplan::runtime {
namespace {

enum Register : uint8_t { Eax, Ebx, Ecx, Edx };

/// The bits of XCR0 that say that the system saves the registers of a family.
constexpr unsigned avx = 0x6, avx512 = 0xe6, apx = 1 << 19;

/// __builtin_cpu_supports would ask the system's libgcc, which is older than
/// LLVM and reports the newer sets as missing.
struct Feature {
  std::string_view name;
  unsigned leaf, subleaf;
  Register word;
  unsigned bit, savedState = 0;
};

constexpr unsigned extended = 0x80000001;
constexpr auto known = std::to_array<Feature>({
    {"sse", 1, 0, Edx, 25},
    {"sse2", 1, 0, Edx, 26},
    {"sse3", 1, 0, Ecx, 0},
    {"pclmul", 1, 0, Ecx, 1},
    {"ssse3", 1, 0, Ecx, 9},
    {"fma", 1, 0, Ecx, 12, avx},
    {"cx16", 1, 0, Ecx, 13},
    {"sse4.1", 1, 0, Ecx, 19},
    {"sse4.2", 1, 0, Ecx, 20},
    {"movbe", 1, 0, Ecx, 22},
    {"popcnt", 1, 0, Ecx, 23},
    {"avx", 1, 0, Ecx, 28, avx},
    {"f16c", 1, 0, Ecx, 29, avx},
    {"bmi", 7, 0, Ebx, 3},
    {"avx2", 7, 0, Ebx, 5, avx},
    {"bmi2", 7, 0, Ebx, 8},
    {"avx512f", 7, 0, Ebx, 16, avx512},
    {"avx512dq", 7, 0, Ebx, 17, avx512},
    {"adx", 7, 0, Ebx, 19},
    {"avx512ifma", 7, 0, Ebx, 21, avx512},
    {"avx512cd", 7, 0, Ebx, 28, avx512},
    {"avx512bw", 7, 0, Ebx, 30, avx512},
    {"avx512vl", 7, 0, Ebx, 31, avx512},
    {"avx512vbmi", 7, 0, Ecx, 1, avx512},
    {"avx512vbmi2", 7, 0, Ecx, 6, avx512},
    {"gfni", 7, 0, Ecx, 8},
    {"vpclmulqdq", 7, 0, Ecx, 10, avx},
    {"avx512vnni", 7, 0, Ecx, 11, avx512},
    {"avx512bitalg", 7, 0, Ecx, 12, avx512},
    {"avx512vpopcntdq", 7, 0, Ecx, 14, avx512},
    {"avx512vp2intersect", 7, 0, Edx, 8, avx512},
    {"avx512fp16", 7, 0, Edx, 23, avx512},
    {"avxvnni", 7, 1, Eax, 4, avx},
    {"avx512bf16", 7, 1, Eax, 5, avx512},
    {"avxifma", 7, 1, Eax, 23, avx},
    {"avxvnniint8", 7, 1, Edx, 4, avx},
    {"avxneconvert", 7, 1, Edx, 5, avx},
    {"avxvnniint16", 7, 1, Edx, 10, avx},
    {"avx10.1", 7, 1, Edx, 19, avx512},
    {"egpr", 7, 1, Edx, 21, apx},
    {"ndd", 7, 1, Edx, 21, apx},
    // The low byte is the version of AVX10, in which 2 and 3 set this bit.
    {"avx10.2", 0x24, 0, Ebx, 1, avx512},
    {"sahf", extended, 0, Ecx, 0},
    {"lzcnt", extended, 0, Ecx, 5},
    {"sse4a", extended, 0, Ecx, 6},
    {"xop", extended, 0, Ecx, 11, avx},
    {"fma4", extended, 0, Ecx, 16, avx},
    {"tbm", extended, 0, Ecx, 21},
});

bool hasBit(const Feature &feature) {
  std::array<unsigned, 4> words{};
  __get_cpuid_count(feature.leaf, feature.subleaf, &words[Eax], &words[Ebx],
                    &words[Ecx], &words[Edx]);
  return (words[feature.word] >> feature.bit & 1) != 0;
}

[[gnu::target("xsave")]] uint64_t savedState() {
  return hasBit({"osxsave", 1, 0, Ecx, 27}) ? _xgetbv(0) : 0;
}

} // namespace

std::vector<std::string>
missingCpuFeatures(const std::vector<std::string> &features) {
  uint64_t saved = savedState();
  std::vector<std::string> missing;
  for (const std::string &name : features) {
    const Feature *feature = std::ranges::find(known, name, &Feature::name);
    if (feature == known.end() || !hasBit(*feature) ||
        (feature->savedState & ~saved) != 0)
      missing.push_back(name);
  }
  return missing;
}

} // namespace dagplan::runtime
