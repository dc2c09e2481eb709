// The best gain along a cell edge, as a list of windows, and how a cell maps such lists.
// docs/algorithms/exact.md derives the formulas.
#pragma once

#include "arithmetic/traceback.hpp"
#include "base/branch_free_math.hpp"

namespace elasticurve::core {

// The gain c + sqrt(q (e + x)) of one family of paths, at positions x in [lo, hi] of an edge.
struct alignas(16) Window {
  double c, q, e, lo, hi;
  int node;  // The latest traceback node; `exit_bits` continues from it.
  ExitBits exit_bits;

  EC_DEVICE double get_gain(double x) const { return c + compute_gain_root(q * (e + x)); }

  EC_DEVICE bool exceeds_gain(double gain) const {
    return q * (e + hi) > (gain - c) * std::fabs(gain - c);
  }

  // Removes the part below `gain`, that of the edge's first vertex. A window with lo = 0 is taken
  // to contain that vertex's paths; within rounding it does, so it is then left unchanged.
  EC_DEVICE void clip_below(double gain) {
    const double root = gain - c;
    if (q * (e + lo) < (root - 1e-13) * std::fabs(root - 1e-13))
      lo = clamp(square(root) / q - e, lo, hi);
  }

  // The gain at x > hi, from pivoting the last path, which advanced `run` along the edge in this
  // cell.
  EC_DEVICE double extrapolate_gain(double x, double run) const {
    return get_gain(hi) + std::sqrt(q / (e + hi)) * (std::sqrt(run * (run + (x - hi))) - run);
  }
};

struct VertexGain {
  double gain;
  int node;
};

EC_FORCE_INLINE VertexGain select_better(VertexGain a, VertexGain b) {
  return b.gain > a.gain ? b : a;
}

struct WindowList {
  const Window* items;
  int count;
};

struct WindowMaximum {
  double gain;
  int index;
};

// The last window ends highest, unless it is degenerate: the envelope accepts those without a
// comparison, and after pruning one can be far too low. Later cells widen such windows, so
// kMinWidth is well above the rounding error.
EC_FORCE_INLINE WindowMaximum find_highest_end(WindowList windows) {
  constexpr double kMinWidth = 1e-9;
  WindowMaximum maximum{-1, 0};
  for (int k = windows.count - 1; k >= 0; --k) {
    const Window& window = windows.items[k];
    const double gain = window.get_gain(window.hi);
    if (gain > maximum.gain) maximum = {gain, k};
    if (window.hi - window.lo > kMinWidth) break;
  }
  return maximum;
}

// The position in [from, to] at which `next` exceeds `current`. The unknown is the increase of
// next's square root; each branch uses the form of the quadratic formula that does not cancel.
EC_FORCE_INLINE double find_crossover(const Window& current, const Window& next, double from,
                                      double to) {
  const double current_root = compute_gain_root(current.q * (current.e + from));
  const double next_root = compute_gain_root(next.q * (next.e + from));
  const double level = next.c - current.c + next_root, ratio = divide_by_normal(current.q, next.q);
  const double a = ratio - 1, half_b = ratio * next_root - level;
  // At a tangency, rounding must neither put `next` ahead already nor give 0 / 0.
  const double c = max(current_root - level, 1e-100) * (current_root + level);
  const double radical = std::sqrt(max(half_b * half_b - a * c, 0.));
  const double sum = radical + std::fabs(half_b);
  const double increase = (half_b <= 0 ? c : sum) / (half_b <= 0 ? sum : -a);
  return clamp(from + increase * (2 * next_root + increase) / next.q, from, to);
}

// Smaller overlaps of consecutive windows, relative to their positions, are rounding errors.
inline constexpr double kOverlapTolerance = 1e-13;

// Clips `next` and the windows of an envelope to where each dominates. False if `next` is
// dominated. Windows are inserted in the order of their entry points. Optimal paths do not cross,
// so a later window that dominates at one position dominates at every later position.
template <class Stack>
EC_FORCE_INLINE bool resolve_overlap(Stack& stack, Window& next, double run) {
  // Pruning leaves gaps, so windows after next.hi are compared with it individually.
  for (; stack.size() > 0 && stack.get_back().lo >= next.hi; stack.pop_back()) {
    const Window& current = stack.get_back();
    if (next.extrapolate_gain(current.lo, run) <= current.get_gain(current.lo)) return false;
  }
  if (stack.size() > 0 && stack.get_back().hi >= next.hi &&
      stack.get_back().get_gain(next.hi) >= next.get_gain(next.hi))
    return false;
  for (; stack.size() > 0 && stack.get_back().hi > next.lo; stack.pop_back()) {
    Window& current = stack.get_back();
    const double from = max(current.lo, next.lo), to = min(current.hi, next.hi);
    if (next.get_gain(from) < current.get_gain(from)) {
      // Either may become empty. The next cell removes it, which is cheaper than a branch here.
      current.hi = next.lo =
          next.get_gain(to) <= current.get_gain(to) ? to : find_crossover(current, next, from, to);
      break;
    }
    if (current.lo < next.lo) {
      current.hi = next.lo;
      break;
    }
  }
  return true;
}

// The upper envelope of the windows on one cell edge.
class Envelope {
 public:
  EC_DEVICE explicit Envelope(Window* items) : items_(items) {}
  EC_DEVICE int size() const { return size_; }
  EC_FORCE_INLINE Window& get_back() { return items_[size_ - 1]; }
  EC_FORCE_INLINE void pop_back() { --size_; }

  EC_FORCE_INLINE void insert(Window next, double run) {
    next.hi = min(next.hi, 1.);
    if (!(next.lo < next.hi)) return;
    const bool overlaps = size_ > 0 && next.lo < get_back().hi - kOverlapTolerance;
    if (!overlaps || resolve_overlap(*this, next, run)) items_[size_++] = next;
  }

 private:
  Window* items_;
  int size_ = 0;
};

// A window on an exit edge, before the envelope. Its last path advanced `run` along that edge.
struct ExitCandidate {
  Window window;
  double run;
};

// Whether any path of an entry window leaves a cell of squared weight w2 by this exit edge.
EC_FORCE_INLINE bool reaches_from_across(const Window& in, double w2) {
  return in.q * (1 - in.hi) < w2 * (in.e + in.hi);
}
EC_FORCE_INLINE bool reaches_from_facing(const Window& in, double w2) {
  return w2 * (in.e + in.lo) < in.q * (1 - in.lo);
}

EC_FORCE_INLINE ExitCandidate map_from_across(const Window& in, double w2) {
  const double e = divide_by_normal(in.q, w2), lo = divide_by_normal(e * (1 - in.hi), in.e + in.hi);
  const double hi = in.e + in.lo > 0 ? divide_by_normal(e * (1 - in.lo), in.e + in.lo) : 1;
  return {{in.c, w2 * (in.e + 1), e, lo, hi, in.node, in.exit_bits}, hi};
}

EC_FORCE_INLINE ExitCandidate map_from_facing(const Window& in, double w2) {
  const double stretch = divide_by_normal(w2, in.q), run = (in.e + in.hi) * stretch;
  const double lo = in.lo + (in.e + in.lo) * stretch;
  return {{in.c, in.q + w2, in.e, lo, in.hi + run, in.node, in.exit_bits}, run};
}

// Paths from the corner fill the gap between the two families, if both reach the corner.
// `across_hi` is where the first across window ends on the exit edge, or 1 if it does not reach it.
EC_FORCE_INLINE ExitCandidate map_from_corner(WindowList facing, WindowList across,
                                              double across_hi, VertexGain corner, double w2) {
  const double lo = across.count > 0 && across.items[0].lo <= 0 ? across_hi : 0;
  const bool facing_at_corner = facing.count > 0 && facing.items[0].lo <= 0;
  const double hi =
      facing_at_corner ? divide_by_normal(facing.items[0].e * w2, facing.items[0].q) : 1;
  return {{corner.gain, w2, 0, lo, hi, corner.node, kEmptyExitBits}, hi};
}

// Writes the windows on one exit edge of a cell of squared weight w2 > 0, and returns their count:
// at most facing.count + across.count + 1.
EC_FORCE_INLINE int propagate_windows(WindowList facing, WindowList across, VertexGain corner,
                                      double w2, Window* out) {
  Envelope envelope(out);
  double across_hi = 1;
  for (int k = across.count - 1; k >= 0; --k) {
    across_hi = 1;
    if (!reaches_from_across(across.items[k], w2)) continue;
    const ExitCandidate candidate = map_from_across(across.items[k], w2);
    across_hi = candidate.window.hi;
    envelope.insert(candidate.window, candidate.run);
  }
  const ExitCandidate from_corner = map_from_corner(facing, across, across_hi, corner, w2);
  envelope.insert(from_corner.window, from_corner.run);
  for (int k = 0; k < facing.count; ++k) {
    if (!reaches_from_facing(facing.items[k], w2)) continue;
    const ExitCandidate candidate = map_from_facing(facing.items[k], w2);
    envelope.insert(candidate.window, candidate.run);
  }
  return envelope.size();
}

}  // namespace elasticurve::core
