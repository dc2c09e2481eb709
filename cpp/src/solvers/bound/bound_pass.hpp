// Propagates the bound on the remaining gain from one antidiagonal to the previous one.
#pragma once

#include "arithmetic/bound_row.hpp"
#include "geometry/search_band.hpp"

namespace elasticurve::core {

class BoundPass {
 public:
  template <class Context>
  EC_DEVICE BoundPass(Context& context, SrvView u, SrvView v, DiagonalRanges diagonals)
      : u_(convert_to_float(context, u)),
        v_reversed_(convert_to_float(context, v, true)),
        dim_(u.dim),
        m_(v.count),
        diagonals_(diagonals),
        stride_(round_up_to_lanes(diagonals.max_width) + kPadding) {}

  EC_DEVICE std::size_t get_row_size() const {
    return std::size_t(BoundRow::kFieldCount) * stride_;
  }

  // A view of antidiagonal k, stored in `memory`.
  EC_DEVICE BoundRow get_row(float* memory, int k) const {
    return {memory + kMaxLanes - diagonals_.ranges[min(k, diagonals_.count - 1)].first, stride_};
  }

  // The remaining gain after the last antidiagonal is 0.
  template <class Context>
  EC_DEVICE void clear_row(Context& context, float* memory) const {
    context.for_each(int(get_row_size()), [&](int k) { memory[k] = 0; });
  }

  template <class Context>
  EC_DEVICE void fill_row(Context& context, int k, IndexRange range, BoundRow next,
                          BoundRow out) const {
    context.compute_bound_diagonal(
        {u_, v_reversed_, dim_, m_ - 1 - k, range.first, range.last, next, out});
    context.check_cancellation(range.size());
  }

  EC_DEVICE double get_rounding_margin() const { return get_weight_rounding(dim_); }

  // A bound on the gain of every path from the first vertex of the row's cell on a's first edge.
  EC_DEVICE double get_upper_bound(BoundRow row) const {
    const CellBound<float> cell = row.get<float>(0);
    return double(cell.level) + cell.cap + get_rounding_margin();
  }

 private:
  // One vector before the row and two after it: a kernel's last vector may start at the last cell,
  // and it zeroes one more.
  static constexpr int kPadding = 3 * kMaxLanes;

  FloatSrvView u_, v_reversed_;
  int dim_, m_;
  DiagonalRanges diagonals_;
  int stride_;
};

}  // namespace elasticurve::core
