// Runs the allocator on CSV files with the columns id,lower,upper,size, such as
// those of MiniMalloc, where a buffer is live in [lower, upper).

#include "dagplan/Solvers/Allocation/Allocation.h"
#include "dagplan/Support/Fail.h"
#include "dagplan/Support/Files.h"
#include "dagplan/Verify/CheckAllocation.h"

#include <CLI/CLI.hpp>

#include <chrono>
#include <cinttypes>

using namespace dagplan;

namespace {

std::vector<allocation::Request> readRequests(const std::string &path) {
  std::istringstream lines(readFile(path));
  std::string line;
  if (!std::getline(lines, line) || !line.starts_with("id,lower,upper,size"))
    fail(path, ": expected the columns id,lower,upper,size");
  std::vector<allocation::Request> requests;
  while (std::getline(lines, line)) {
    std::istringstream fields(line.substr(line.find(',') + 1));
    allocation::Request &request = requests.emplace_back();
    char first = 0, second = 0;
    fields >> request.start >> first >> request.end >> second >> request.size;
    if (!fields || first != ',' || second != ',')
      fail(path, ": cannot read the line '", line, "'");
  }
  return requests;
}

void solveFile(const std::string &path, int64_t effort) {
  std::vector<allocation::Request> requests = readRequests(path);
  auto start = std::chrono::steady_clock::now();
  allocation::Solution solution = allocation::solve(requests, effort);
  std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  if (std::optional<std::string> fault = allocation::check(requests, solution))
    fail(path, ": ", *fault);
  int64_t bound = std::max<int64_t>(allocation::maxLive(requests), 1);
  std::printf("%-24s %8zu buffers %12" PRId64
              " bytes %7.3f x max-live %7.3f s\n",
              std::filesystem::path(path).filename().c_str(), requests.size(),
              solution.bytes,
              static_cast<double>(solution.bytes) / static_cast<double>(bound),
              time.count());
}

} // namespace

int main(int argc, char **argv) try {
  CLI::App app("Packs the buffers of CSV files", "dagplan-bench-allocate");
  std::vector<std::string> paths;
  int64_t effort = 1;
  app.add_option("files", paths, "With the columns id,lower,upper,size")
      ->required();
  app.add_option("--effort", effort, "Search this many times as long")
      ->check(CLI::Range(0, 1'000'000));
  CLI11_PARSE(app, argc, argv);
  for (const std::string &path : paths)
    solveFile(path, effort);
} catch (const std::exception &error) {
  std::cerr << "error: " << error.what() << "\n";
  return 1;
}
