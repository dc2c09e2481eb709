#include "solvers/exact/vertex_bound.hpp"

#include <bit>

namespace elasticurve::core {
namespace {

// A line stores about this many bounds, over all rows, for each column. The gain between two stored
// vertices is then below the bound's own slack.
constexpr unsigned kStoredBoundsPerColumn = 32;

// On smooth curves, the sweep's time for each cell grows as the row count over the root of the
// columns for each row. Above this value, it exceeds that of a second kernel.
constexpr double kMaxSingleKernelRowRatio = 10;

constexpr double kPositionRounding = 0x1p-51;

struct Interval {
  double lower, upper;
};

// A row that is crossed between vertices D apart gains scale * sqrt(D + shift * (h + h')), where h
// and h' are the largest squared weights beside the two vertices.
struct RowKernel {
  double scale, shift;
};

// This alone covers the loss from rounding, at any D.
constexpr RowKernel kSingleKernel[] = {{1, 1. / 8}};
// The larger of these does too: the first for D < 8 h, and the second otherwise. It takes twice as
// long, and has a sixteenth of the slack.
constexpr RowKernel kKernelPair[] = {{0.9929, 0.135}, {1, 1. / 128}};

// A vertex at which a path leaves the row. Positions are sums of squared weights from the row's
// end.
struct RowExit {
  double position, shifted_position;
  Interval gain;
  double dominant_from;  // The entry position from which it is better than the exit before it.
};

// The upper envelope of a kernel plus the remaining gain, over the exits so far. A later exit that
// dominates at one entry position dominates at every later one.
class ExitEnvelope {
 public:
  ExitEnvelope() = default;
  ExitEnvelope(RowKernel kernel, RowExit* items)
      : kernel_(kernel), inverse_scale_(1 / kernel.scale), front_(items), end_(items) {}

  // Adds the exit at the next vertex, and returns the gain from the entry there.
  EC_FORCE_INLINE Interval advance(Interval position, double max_w2, Interval exit_gain) {
    const double shift = kernel_.shift * max_w2 + kPositionRounding * position.upper;
    insert({position.lower, position.upper - shift, exit_gain, 0});
    entry_position_ = max(entry_position_, position.upper + shift);
    while (front_ + 1 < end_ && front_[1].dominant_from <= entry_position_) ++front_;
    return {
        front_->gain.lower + std::sqrt(position.lower - front_->position),
        front_->gain.upper + kernel_.scale * std::sqrt(entry_position_ - front_->shifted_position)};
  }

 private:
  // The upper gains are nondecreasing.
  EC_FORCE_INLINE void insert(RowExit next) {
    for (; end_ > front_; --end_) {
      const double increase = (next.gain.upper - end_[-1].gain.upper) * inverse_scale_;
      const double excess = next.shifted_position - end_[-1].shifted_position - square(increase);
      if (excess <= 0) continue;
      if (increase <= 0) return;
      next.dominant_from = next.shifted_position + square(excess / (2 * increase));
      if (next.dominant_from > end_[-1].dominant_from) break;
    }
    if (end_ == front_) next.dominant_from = -HUGE_VAL;
    *end_++ = next;
  }

  RowKernel kernel_;
  double inverse_scale_, entry_position_ = 0;
  RowExit *front_, *end_;
};

// Replaces the gains from the vertices after a row by those from the vertices before it.
template <int KernelCount>
void cross_row(cpu::CpuContext& context, const RowKernel (&kernels)[KernelCount],
               const double* edge, SrvView v, IndexRange cells, Interval* gains) {
  ArenaScope scope(context);
  ExitEnvelope envelopes[KernelCount];
  for (int k = 0; k < KernelCount; ++k)
    envelopes[k] = {kernels[k], allocate<RowExit>(context, cells.size() + 1)};
  double w2_after = 0;
  // Each increment of the position is rounded down in one sum, and up in the other.
  Interval position{0, 0}, best{0, 0};
  for (int j = cells.last + 1; j >= cells.first; --j) {
    const double w2_before = j > cells.first ? square(max(dot(edge, v[j - 1], v.dim), 0.)) : 0;
    for (ExitEnvelope& envelope : envelopes) {
      const Interval gain = envelope.advance(position, max(w2_before, w2_after), gains[j]);
      best = {max(best.lower, gain.lower), max(best.upper, gain.upper)};
    }
    gains[j] = best;
    position = {max((position.lower + w2_before) * (1 - kPositionRounding), position.lower),
                (position.upper + w2_before) * (1 + kPositionRounding)};
    w2_after = w2_before;
  }
  context.check_cancellation(std::int64_t(cells.size()) * (2 * KernelCount + v.dim / 16));
}

}  // namespace

VertexBound::VertexBound(cpu::CpuContext& context, SrvView u, SrvView v, SearchBand band)
    : lines_(allocate<Line>(context, u.count + 1)) {
  const int n = u.count, m = v.count, shift = std::bit_width(n / kStoredBoundsPerColumn);
  for (int i = 0; i < n; ++i) {
    const IndexRange cells = band.get_row(i, m);
    lines_[i] = {allocate<float>(context, (cells.size() >> shift) + 1), cells.first, shift};
  }
  lines_[n] = {allocate<float>(context, 1), m, 0};
  lines_[n].bounds[0] = 0;

  ArenaScope scope(context);
  Interval* gains = allocate<Interval>(context, m + 1);
  const bool uses_pair = n > kMaxSingleKernelRowRatio * std::sqrt(double(m) / n);
  gains[m] = {0, 0};
  for (int i = n - 1; i >= 0; --i) {
    const IndexRange cells = band.get_row(i, m);
    std::fill(gains + cells.first, gains + lines_[i + 1].first, gains[lines_[i + 1].first]);
    uses_pair ? cross_row(context, kKernelPair, u[i], v, cells, gains)
              : cross_row(context, kSingleKernel, u[i], v, cells, gains);
    for (int k = 0; k <= cells.size() >> shift; ++k)
      lines_[i].bounds[k] = float(gains[cells.first + (k << shift)].upper);
  }
  lower_bound_ = gains[0].lower;
}

}  // namespace elasticurve::core
