// A collection of curves, prepared on the device once for all its pairs.
#pragma once

#include <span>

#include "alignment/parameters.hpp"
#include "dispatch/session.hpp"

namespace elasticurve::cuda {

struct Collection {
  DeviceBuffer buffer;
  const DeviceCurve* curves = nullptr;
  std::vector<int> edge_counts;  // After merging, or kInvalidCurve.
  int dim = 1;
};

template <class Real>
Collection prepare_collection(Session& session, PackedCurves<Real> input,
                              std::span<const std::int64_t> point_counts, const Options& options) {
  const int count = int(point_counts.size());
  if (count == 0) return {};
  std::vector<std::int64_t> offsets{0};
  for (const std::int64_t points : point_counts) {
    const std::size_t shape_bytes =
        sizeof(double) *
        core::get_prepared_storage_size(int(points), input.dim,
                                        core::get_preparation_parameters(options, input.dim));
    const std::size_t srv_dim = input.dim + (options.penalty > 0);
    offsets.push_back(offsets.back() + round_up(shape_bytes, kThreadAlignment) +
                      sizeof(float) * srv_dim * core::get_float_stride(int(points)));
  }
  PrepareTask<Real> task{input, count, options, nullptr, nullptr, nullptr, nullptr};
  const auto lay_out = [&](char* memory) {
    WorkspaceLayout layout(memory);
    task.storage = layout.add_array<char>(offsets.back());
    task.curves = layout.add_array<DeviceCurve>(count);
    task.edge_counts = layout.add_array<int>(count);
    return layout.get_size();
  };
  Collection collection{session.allocate(lay_out(nullptr)), nullptr, {}, input.dim};
  lay_out(collection.buffer.get());
  collection.curves = task.curves;
  session.run([&] {
    task.storage_offsets = session.upload(offsets);
    const int warp_count = std::min(count, session.get_resident_warp_count<PrepareTask<Real>>());
    session.launch(task, {warp_count}, session.get_stream());
    collection.edge_counts = session.download(task.edge_counts, count, session.get_stream());
  });
  return collection;
}

}  // namespace elasticurve::cuda
