#include "RunReport.h"

namespace dagplan {

std::string describeDevices(const RankRunReport &rank) {
  std::string text;
  for (const auto &[ordinal, name] : rank.gpus)
    text += concat(text.empty() ? "" : ", ", "GPU ", ordinal, " (", name, ")");
  return text.empty() ? "cpu" : text;
}

RankFacts factsOf(const RunReport &run) {
  using runtime::Traffic;
  RankFacts facts(run.worldSize);
  for (int64_t rank = 0; rank < std::ssize(run.devices); ++rank)
    facts.add("device", rank, run.devices[rank]);
  for (auto [name, member] : {std::pair{"copied", &Traffic::copied},
                              {"converted", &Traffic::converted},
                              {"sent", &Traffic::sent},
                              {"received", &Traffic::received}})
    for (int64_t rank = 0; rank < std::ssize(run.traffic); ++rank) {
      const Traffic::Amount &amount = run.traffic[rank].*member;
      facts.add(concat(name, "_count"), rank, amount.count);
      facts.add(concat(name, "_bytes"), rank, amount.bytes);
      facts.add(concat(name, "_seconds"), rank, amount.seconds);
    }
  return facts;
}

} // namespace dagplan
