// Transforms, interpolation and warps, with a thread for each row of the result.
#include "geometry/transforms.hpp"
#include "geometry/warp_gain.hpp"
#include "kernels/transform_tasks.hpp"
#include "kernels/warp_interval.cuh"
#include "primitives/block.cuh"
#include "primitives/launch.cuh"

namespace elasticurve::cuda {
namespace {

// The curve of each of a thread's rows, which it visits in increasing order.
struct RowCursor {
  int curve = 0, row_count = 0;
  std::int64_t first_row = 0;

  // Returns the index of `row` in its curve.
  EC_FORCE_INLINE int advance_to(const RowLayout& layout, std::int64_t row) {
    if (row >= first_row + row_count) {
      curve = layout.find_curve(row);
      first_row = layout.get_first_row(curve);
      row_count = int(layout.get_first_row(curve + 1) - first_row);
    }
    return int(row - first_row);
  }
};

// The rows [first, end).
struct RowRange {
  std::int64_t first, end;
};

// Each block takes the same fraction of every array, so it mostly reads the part that it validates.
EC_FORCE_INLINE RowRange get_block_rows(const RowLayout& layout) {
  const auto get_boundary = [&](int block) {
    return block == get_block_count()
               ? layout.row_count
               : std::int64_t(block * (double(layout.row_count) / get_block_count()));
  };
  return {get_boundary(get_block_index()), get_boundary(get_block_index() + 1)};
}

template <class Real>
EC_FORCE_INLINE void report_invalid_curve(const TransformArrays<Real>& arrays, int curve) {
  arrays.flags->has_invalid_input = 1;
  if (arrays.first_invalid_curve) atomic_min(arrays.first_invalid_curve, curve);
}

// Its loads are coalesced and independent, so it also prefetches the block's input into the cache.
// Other blocks continue after an error, so every operation stays in bounds for any values.
template <class Real>
EC_FORCE_INLINE void validate_rows(const TransformArrays<Real>& arrays,
                                   const PackedRows<Real>& input) {
  const RowRange range = get_block_rows(input.rows);
  const Real* values = input.values + range.first * input.dim;
  const int count = int(range.end - range.first) * input.dim;
  constexpr int kLoadsInFlight = 12;
  for (int first = get_thread_index(); first < count; first += kLoadsInFlight * kBlockThreads) {
    Real loaded[kLoadsInFlight];
    EC_UNROLL()
    for (int slot = 0; slot < kLoadsInFlight; ++slot) {
      const int index = first + slot * kBlockThreads;
      loaded[slot] = index < count ? values[index] : 0;
    }
    int invalid_index = -1;
    EC_UNROLL()
    for (int slot = kLoadsInFlight - 1; slot >= 0; --slot) {
      // Every finite float is in range, and this test needs no conversion.
      const bool is_valid = std::is_same_v<Real, float> ? loaded[slot] - loaded[slot] == 0
                                                        : core::is_in_range(loaded[slot]);
      if (!is_valid) invalid_index = first + slot * kBlockThreads;
    }
    if (invalid_index >= 0)
      report_invalid_curve(arrays, input.rows.find_curve(range.first + invalid_index / input.dim));
  }
}

template <int Dim = 0, class Real>
EC_FORCE_INLINE core::Polyline<Real> make_polyline(const TransformArrays<Real>& arrays,
                                                   const PackedRows<Real>& input, int index) {
  BasicCurve<Real> curve = input.get_curve(index);
  if (Dim > 0) curve.dim = Dim;
  return {curve, arrays.closed,
          curve.count - (!arrays.closed || arrays.has_coincident_ends[index])};
}

// The interval from `knot` on, of the warp of `line`, which is curve `index` of `input`.
template <class Real>
EC_FORCE_INLINE WarpInterval<Real> read_interval(const TransformArrays<Real>& arrays,
                                                 const PackedRows<Real>& input,
                                                 const core::Polyline<Real>& line, int index,
                                                 int knot) {
  const Real* warp = arrays.values.values + arrays.values.rows.get_first_row(index) + knot;
  if (!(0 <= warp[0] && warp[0] <= warp[1] && warp[1] <= 1)) report_invalid_curve(arrays, index);
  const double* integrals =
      arrays.edge_sums ? arrays.edge_sums + input.rows.get_first_row(index) * input.dim : nullptr;
  const WarpInterval interval(line, warp[0], warp[1], integrals);
  if (interval.is_long() && !integrals) arrays.flags->needs_integrals = 1;
  return interval;
}

// The mean of (q o warp) sqrt(warp') over one interval, for knots evenly spaced over [0, 1].
template <int Dim, class Real>
EC_FORCE_INLINE void write_warped_srvt(const TransformArrays<Real>& arrays,
                                       const core::Polyline<Real>& line, RowCursor cursor, int knot,
                                       Real* out) {
  constexpr int kChunkSize = Dim > 0 ? Dim : 8;  // Coordinates whose sums are in registers.
  const WarpInterval interval = read_interval(arrays, arrays.curves, line, cursor.curve, knot);
  const double factor = interval.width > 0 ? std::sqrt(cursor.row_count / interval.width) : 0;
  for (int first = 0; first < line.get_dim(); first += kChunkSize) {
    const auto for_each_coordinate = [&](auto body) {
      EC_UNROLL()
      for (int slot = 0; slot < kChunkSize; ++slot) {
        if (first + slot < line.get_dim()) body(slot, first + slot);
      }
    };
    double sums[kChunkSize] = {};
    interval.for_each_edge([&](int edge, double duration, double scale) {
      for_each_coordinate([&](int slot, int k) {
        sums[slot] += duration * scale * line.get_displacement(edge, k);
      });
    });
    for_each_coordinate([&](int slot, int k) {
      out[k] = Real(factor * (sums[slot] + interval.get_skipped_integral(k)));
    });
  }
}

// Of matching edge `edge` of `a` with its interval of the other curve.
template <class Real>
EC_FORCE_INLINE core::IntervalGain<double> compute_edge_gain(const TransformArrays<Real>& arrays,
                                                             const core::Polyline<Real>& a,
                                                             int index, int edge) {
  const core::Polyline b = make_polyline(arrays, arrays.others, index);
  const WarpInterval interval = read_interval(arrays, arrays.others, b, index, edge);
  const double scale_a = core::get_srv_scale(a.get_length(edge));
  const auto project = [&](auto get_coordinate) {
    double sum = 0;
    EC_UNROLL(1)
    for (int k = 0; k < a.get_dim(); ++k)
      sum += scale_a * a.get_displacement(edge, k) * get_coordinate(k);
    return sum;
  };
  core::WeightIntegral<double> weight{};
  if (interval.is_long())
    weight.integral = project([&](int k) { return interval.get_skipped_integral(k); });
  interval.for_each_edge([&](int j, double duration, double scale) {
    weight.last_value = project([&](int k) { return scale * b.get_displacement(j, k); });
    if (j == interval.first_edge) weight.first_value = weight.last_value;
    weight.integral += duration * weight.last_value;
  });
  const core::IntervalGain<double> result = core::compute_interval_gain(1., interval.width, weight);
  return {result.gain, result.start_gradient * interval.time_span,
          result.end_gradient * interval.time_span};
}

template <class Real, Operation Op, int Dim>
EC_FORCE_INLINE void write_row(const ElementTask<Real, Op, Dim>& task, RowCursor& cursor,
                               std::int64_t row, Real* out) {
  const TransformArrays<Real>& arrays = task.arrays;
  const int index = cursor.advance_to(arrays.out_rows, row);
  const core::Polyline line = make_polyline<Dim>(arrays, arrays.curves, cursor.curve);
  if constexpr (Op == Operation::srvt) {
    core::write_edge_srvt(line, index, out);
  } else if constexpr (Op == Operation::interpolate) {
    core::write_point(line, core::find_position_at_time(line, arrays.values.values[row]), out);
  } else if constexpr (Op == Operation::resample) {
    const double* arc_lengths = arrays.edge_sums + arrays.curves.rows.get_first_row(cursor.curve);
    core::write_point(line, core::find_sample_position(line, arc_lengths, index, cursor.row_count),
                      out);
  } else if constexpr (Op == Operation::apply_warp) {
    write_warped_srvt<Dim>(arrays, line, cursor, index, out);
  } else {
    double gain = 0, gradient = 0;
    EC_UNROLL(1)
    for (int edge = core::max(index - 1, 0); edge <= index && edge < line.get_edge_count();
         ++edge) {
      const core::IntervalGain<double> interval =
          compute_edge_gain(arrays, line, cursor.curve, edge);
      gradient += edge < index ? interval.end_gradient : interval.start_gradient;
      if (edge == index) gain = interval.gain;
    }
    arrays.interval_gains[row] = gain;
    *out = Real(gradient);
  }
}

struct AddSegments {
  EC_FORCE_INLINE SegmentSum operator()(SegmentSum earlier, SegmentSum later) const {
    return later.has_restart ? later : SegmentSum{earlier.value + later.value, earlier.has_restart};
  }
};

// One row's term in a channel is factor * (minuend[channel] - subtrahend[channel]). A null minuend
// counts as 1, and a null subtrahend as 0.
template <class Real>
struct ScanTerm {
  double factor = 0;
  const Real *minuend = nullptr, *subtrahend = nullptr;
  int curve = 0;
  bool is_first = false, is_last = false;

  EC_FORCE_INLINE SegmentSum get_value(int channel) const {
    const double difference =
        (minuend ? double(minuend[channel]) : 1) - (subtrahend ? subtrahend[channel] : 0);
    return {factor * difference, is_first};
  }
};

template <class Real>
EC_FORCE_INLINE ScanTerm<Real> read_scan_term(const ScanTask<Real>& task, RowCursor& cursor,
                                              std::int64_t row) {
  const TransformArrays<Real>& arrays = task.arrays;
  const int index = cursor.advance_to(task.rows, row);
  ScanTerm<Real> term{
      .curve = cursor.curve, .is_first = index == 0, .is_last = index + 1 == cursor.row_count};
  if (task.kind == ScanKind::gain) {
    term.factor = arrays.interval_gains[row];
  } else if (task.kind == ScanKind::points) {
    if (term.is_first) return term;
    // A transform has one more time than it has rows.
    const BasicCurve<Real> srv = arrays.curves.get_curve(cursor.curve, cursor.curve);
    term.factor = core::get_inverse_srvt_scale(srv, index - 1);
    term.minuend = srv.points + std::size_t(index - 1) * srv.dim;
  } else {
    const PackedRows<Real>& input = arrays.others.values ? arrays.others : arrays.curves;
    const core::Polyline line = make_polyline(arrays, input, cursor.curve);
    if (index >= line.get_edge_count()) return term;
    term.factor = line.get_length(index);
    if (task.kind == ScanKind::arc_length) return term;
    term.factor = core::get_srv_scale(term.factor) * std::sqrt(get_edge_duration(line, index));
    term.subtrahend = input.values + row * input.dim;
    term.minuend = term.subtrahend + input.dim;
  }
  return term;
}

template <class Real>
EC_FORCE_INLINE void write_scan_result(const ScanTask<Real>& task, const ScanTerm<Real>& term,
                                       std::int64_t row, int channel, double sum) {
  const TransformArrays<Real>& arrays = task.arrays;
  const std::int64_t channel_count = task.tile_sums.channel_count;
  if (task.kind == ScanKind::points) {
    const Real start = arrays.values.values[term.curve * channel_count + channel];
    arrays.out[row * channel_count + channel] = Real(start + sum);
  } else if (task.kind != ScanKind::gain) {
    arrays.edge_sums[row * channel_count + channel] = sum;
  } else if (term.is_last) {
    arrays.gains[term.curve] = Real(sum);
  }
}

}  // namespace

template <class Real>
EC_FORCE_INLINE void run_block(const ClosureTask<Real>& task) {
  const PackedRows<Real>& curves = task.arrays.curves;
  const RowRange range = get_block_rows(curves.rows);
  RowCursor cursor;
  for (std::int64_t row = range.first + get_thread_index(); row < range.end; row += kBlockThreads) {
    const int point = cursor.advance_to(curves.rows, row);
    if (core::is_end_gap_negligible(curves.get_curve(cursor.curve), point))
      task.arrays.has_coincident_ends[cursor.curve] = 1;
  }
}

template <class Real, Operation Op, int Dim>
EC_FORCE_INLINE void run_block(const ElementTask<Real, Op, Dim>& task) {
  const TransformArrays<Real>& arrays = task.arrays;
  validate_rows(arrays, arrays.curves);
  if constexpr (Op != Operation::srvt && Op != Operation::resample)
    validate_rows(arrays, arrays.values);
  if constexpr (Op == Operation::warp_gain) validate_rows(arrays, arrays.others);
  const RowRange range = get_block_rows(arrays.out_rows);
  const int lane = get_thread_index() % kWarpLanes, first_thread = get_thread_index() - lane;
  const int width = Op == Operation::warp_gain ? 1 : arrays.curves.dim;
  RowCursor cursor;
  EC_UNROLL(1)
  for (std::int64_t first = range.first + first_thread; first < range.end; first += kBlockThreads) {
    const std::int64_t row = first + lane;
    count_work(row < range.end);
    if constexpr (Dim == 0) {
      if (row < range.end) write_row(task, cursor, row, arrays.out + row * width);
    } else {
      // The warp's rows pass through shared memory, so that each store fills whole sectors.
      Real* staged = static_cast<Real*>(get_shared_memory()) + first_thread * Dim;
      if (row < range.end) write_row(task, cursor, row, staged + lane * Dim);
      synchronize_warp();
      const int count = int(core::min<std::int64_t>(range.end - first, kWarpLanes)) * Dim;
      EC_UNROLL()
      for (int slot = 0; slot < Dim; ++slot) {
        const int index = slot * kWarpLanes + lane;
        if (index < count) arrays.out[first * Dim + index] = staged[index];
      }
      synchronize_warp();
    }
  }
}

template <class Real>
EC_FORCE_INLINE void run_block(const ScanTask<Real>& task) {
  if (task.kind == ScanKind::points && task.is_last_pass) {
    validate_rows(task.arrays, task.arrays.curves);
    validate_rows(task.arrays, task.arrays.values);
  }
  const int tile = get_block_index();
  const std::int64_t first = std::int64_t(tile) * kTileRows + get_thread_index() * kRowsPerThread;
  ScanTerm<Real> terms[kRowsPerThread];
  RowCursor cursor;
  // Shifting the terms keeps them in registers without unrolling the loop.
  EC_UNROLL(1)
  for (std::int64_t row = first; row < first + kRowsPerThread; ++row) {
    EC_UNROLL()
    for (int item = 1; item < kRowsPerThread; ++item) terms[item - 1] = terms[item];
    terms[kRowsPerThread - 1] =
        row < task.rows.row_count ? read_scan_term(task, cursor, row) : ScanTerm<Real>{};
  }
  const AddSegments add;
  for (int channel = 0; channel < task.tile_sums.channel_count; ++channel) {
    SegmentSum sums[kRowsPerThread], running{};
    EC_UNROLL()
    for (int item = 0; item < kRowsPerThread; ++item)
      sums[item] = running = add(running, terms[item].get_value(channel));
    synchronize_block();
    const BlockScan<SegmentSum> scan = scan_block(running, {}, add);
    SegmentSum* tile_sum =
        task.tile_sums.data + std::size_t(channel) * task.tile_sums.tile_count + tile;
    if (!task.is_last_pass) {
      if (get_thread_index() == 0) *tile_sum = scan.total;
      continue;
    }
    const SegmentSum carry = tile > 0 ? add(tile_sum[-1], scan.prefix) : scan.prefix;
    EC_UNROLL()
    for (int item = 0; item < kRowsPerThread; ++item) {
      if (first + item < task.rows.row_count)
        write_scan_result(task, terms[item], first + item, channel, add(carry, sums[item]).value);
    }
  }
}

EC_FORCE_INLINE void run_block(const CarryTask& task) {
  const int tile_count = task.tile_sums.tile_count;
  SegmentSum* sums = task.tile_sums.data + std::size_t(get_block_index()) * tile_count;
  const AddSegments add;
  SegmentSum carry{};
  for (int first = 0; first < tile_count; first += kBlockThreads) {
    const int tile = first + get_thread_index();
    const SegmentSum own = tile < tile_count ? sums[tile] : SegmentSum{};
    synchronize_block();
    const BlockScan<SegmentSum> scan = scan_block(own, {}, add);
    if (tile < tile_count) sums[tile] = add(carry, add(scan.prefix, own));
    carry = add(carry, scan.total);
  }
}

#define EC_INSTANTIATE_DIMENSIONS(Real, operation)                   \
  EC_INSTANTIATE_KERNEL(ElementTask<Real, Operation::operation, 0>); \
  EC_INSTANTIATE_KERNEL(ElementTask<Real, Operation::operation, 2>); \
  EC_INSTANTIATE_KERNEL(ElementTask<Real, Operation::operation, 3>)

#define EC_INSTANTIATE_PRECISION(Real)                               \
  EC_INSTANTIATE_DIMENSIONS(Real, srvt);                             \
  EC_INSTANTIATE_DIMENSIONS(Real, interpolate);                      \
  EC_INSTANTIATE_DIMENSIONS(Real, apply_warp);                       \
  EC_INSTANTIATE_KERNEL(ElementTask<Real, Operation::resample, 0>);  \
  EC_INSTANTIATE_KERNEL(ElementTask<Real, Operation::warp_gain, 0>); \
  EC_INSTANTIATE_KERNEL(ClosureTask<Real>);                          \
  EC_INSTANTIATE_KERNEL(ScanTask<Real>)

EC_INSTANTIATE_PRECISION(float);
EC_INSTANTIATE_PRECISION(double);
EC_INSTANTIATE_KERNEL(CarryTask);

}  // namespace elasticurve::cuda
