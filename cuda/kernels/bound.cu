// The upper bound on the gain still to come, for every cell, in the order of BoundLayout. The last
// lane hands its row to the first through memory, so the pipeline never drains.
#include "kernels/batch.cuh"
#include "kernels/packed_bound.cuh"
#include "primitives/launch.cuh"

namespace elasticurve::cuda {
namespace {

using CellBound = core::CellBound<float>;

EC_FORCE_INLINE RowBound to_row_bound(const CellBound& cell) {
  const core::EdgeBound<float>& edge = cell.along_b;
  return {
      {edge.bases[0], edge.bases[1], edge.bases[2]}, edge.chord, edge.spread, cell.cap, cell.level};
}

EC_FORCE_INLINE CellBound to_cell_bound(const RowBound& row) {
  return {
      {{row.bases[0], row.bases[1], row.bases[2]}, row.chord, row.spread}, {}, row.cap, row.level};
}

EC_FORCE_INLINE float compute_weight(core::FloatSrvView u, int i, core::FloatSrvView v, int j,
                                     int dim) {
  float weight = u.data[i] * v.data[j];
  if (dim > 1) weight += u.get_coordinate_row(1)[i] * v.get_coordinate_row(1)[j];
  EC_UNROLL(1)
  for (int k = 2; k < dim; ++k) weight += u.get_coordinate_row(k)[i] * v.get_coordinate_row(k)[j];
  return core::max(weight, 0.f);
}

}  // namespace

EC_FORCE_INLINE void run_warp(const BoundTask& task) {
  const PairBatch& batch = task.batch;
  const LaneGroup group(1 << task.tables.lane_shift);
  const int slot = get_slot(batch, group);
  const OrderedPair pair(batch, slot);
  const core::FloatSrvView u = pair.a->float_srv, v = pair.b->float_srv;
  const int n = pair.n, m = pair.m;
  const BoundLayout layout{n, m, task.tables.lane_shift};
  const int steps_per_row = layout.get_steps_per_row();
  PackedBound* output = task.tables.data + slot * task.tables.cells_per_pair + group.lane;
  RowBound* const boundary = task.boundaries + std::size_t(slot) * task.max_m;
  CancellationPoller cancellation(batch.cancellation_flag);

  CellBound cell{};
  RowBound fetched{};
  int row = group.lane, column = -group.lane;  // Counted from the last.
  const auto is_inside = [&] { return row < n && column >= 0 && column < m; };
  for (int step = reduce_warp(layout.get_step_count(), Maximum{}); step > 0; --step) {
    cancellation.poll(kWarpLanes * (1 + batch.srv_dim / 16));
    CellBound next_a = to_cell_bound(shuffle(to_row_bound(cell), get_lane_index() - 1));
    if (group.lane == 0) next_a = to_cell_bound(fetched);
    const bool is_active = is_inside();
    const float weight = compute_weight(u, is_active ? n - 1 - row : 0, v,
                                        is_active ? m - 1 - column : 0, batch.srv_dim);
    if (column == 0) cell = {};
    RowBound* const own_boundary = boundary + column;
    if (++column == steps_per_row) column = 0, row += group.size;
    if (group.lane == 0 && row > 0 && is_inside()) fetched = boundary[column];

    cell = core::compute_cell_bound(next_a, cell, weight);
    if (is_active) *output = pack_bound(cell);
    if (is_active && group.lane == group.size - 1) *own_boundary = to_row_bound(cell);
    output += group.size;
    count_work(is_active);
    synchronize_warp();
  }
}

EC_INSTANTIATE_KERNEL(BoundTask);

}  // namespace elasticurve::cuda
