// Defines the flags of `dagplan place`.

#include "RunCommands.h"

#include "PlaceReport.h"

#include <CLI/CLI.hpp>

namespace dagplan {

void addPlaceCommand(CLI::App &app) {
  auto options = std::make_shared<PlaceOptions>();
  CLI::App &command = *app.add_subcommand(
      "place", "Show which GPU would own each page of a tensor");
  command.add_option("--shape", options->shape, "The tensor's extents")
      ->type_name("N,N")
      ->required();
  command.add_option("--grid", options->grid, "The grid's extents")
      ->type_name("N,N")
      ->required();
  command
      .add_option("--spec", options->spec,
                  "For each dimension: whole, blocked(AXIS), cyclic(AXIS) or "
                  "block_cyclic(AXIS,BLOCK)")
      ->type_name("SPEC")
      ->required();
  command
      .add_option("--itemsize", options->itemBytes, "The size of an element")
      ->type_name("BYTES")
      ->required();
  command
      .add_option("--page-bytes", options->pageBytes,
                  "Default: the GPUs' granularity, or 2 MiB without any")
      ->type_name("BYTES");
  command
      .add_option("--places", options->places,
                  "The GPU of each grid position (default: 0,1,...)")
      ->type_name("N,N");
  command
      .add_option("--owner", options->owners,
                  "Also give the position that owns this element")
      ->type_name("I,J")
      ->allow_extra_args(false);
  command
      .add_option("--move-to", options->moveTo,
                  "Also count the bytes that move if this spec takes over")
      ->type_name("SPEC");
  command
      .add_option("--runs", options->runsShown,
                  "How many runs to list (default: 8, or all with --json)")
      ->check(CLI::Range(int64_t{0}, placement::maxRuns).description(""));
  command.add_flag(
      "--allocate", options->allocate,
      "Allocate it on the GPUs, fill it, read it back and free it");
  command.add_flag("--json", options->json, "Print one JSON object");
  command.callback([options] {
    PlaceReport report = place(*options);
    std::cout << (options->json
                      ? placeJson(report, options->runsShown.value_or(
                                              placement::maxRuns))
                      : placeText(report, options->runsShown.value_or(8)));
  });
}

} // namespace dagplan
