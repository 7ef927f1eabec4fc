// Takes the plan of arrays.py through all that a Rank offers, and prints what
// it sees. Every array is three int64.

#include "dagplan/Runtime/Core/Job.h"

#include <array>
#include <cstring>
#include <iostream>

using namespace dagplan;
using Row = std::array<int64_t, 3>;

namespace {

template <size_t Count>
std::span<char> bytesOf(std::array<int64_t, Count> &values) {
  return {reinterpret_cast<char *>(values.data()), sizeof values};
}

ArrayView viewOf(Row &row) { return {DType::Int64, {3}, bytesOf(row)}; }

void print(std::string_view label, std::span<const char> bytes) {
  Row row{};
  std::memcpy(row.data(), bytes.data(), sizeof row);
  std::cout << label << ": " << row[0] << " " << row[1] << " " << row[2]
            << "\n";
}

} // namespace

int main(int argc, char **argv) {
  runtime::Job job(argv[1], {.threads = 1});
  runtime::Rank &rank = *job.ranks().front();
  auto step = [&](std::string_view label) {
    job.step();
    print(label, rank.output("next").bytes);
  };

  std::array<int64_t, 30> rows{};
  for (size_t k = 0; k < rows.size(); k += 3)
    rows[k] = 1000 * static_cast<int64_t>(k / 3);
  rank.setInput("row", {DType::Int64, {10, 3}, bytesOf(rows)});
  Row x{1, 2, 3}, first{10, 20, 30}, bound{};
  rank.setInput("x", viewOf(x));
  rank.writeState("sum", 0, bytesOf(first));
  step("written");
  print("input", rank.input("x").bytes);

  rank.state("sum").bytes[8] = 0;
  print("the output is the state", rank.output("next").bytes);
  rank.writeState("sum", 16, bytesOf(first).first(8));
  rank.readState("sum", 0, bytesOf(bound));
  print("read", bytesOf(bound));
  step("edited");

  job.setStepsDone(5);
  print("renumbered", rank.state("sum").bytes);
  step("step 5");

  size_t index = 0;
  while (rank.plan().inputs[index].name != "x")
    ++index;
  rank.bindInput(index, viewOf(x));
  rank.bindOutput(0, bytesOf(bound));
  for (int64_t value : {0, -100}) {
    x.fill(value);
    job.step();
    print("bound", bytesOf(bound));
  }
}
