// The arcs of a curve of length 1. A closed curve is repeated, so that each arc is one interval.
#pragma once

#include <algorithm>
#include <vector>

#include "geometry/path.hpp"

namespace elasticurve::core {

// Positions are fractional vertex indices of the SRV.
struct SubArc {
  double start, end;
};

struct OwnedSrv {
  std::vector<double> values;
  int dim;

  SrvView get_view() const { return {values.data(), int(values.size() / dim), dim}; }
};

// Consecutive edges, or parts of them.
struct CurvePiece {
  OwnedSrv srv;
  std::vector<double> positions;  // Of its vertices in the curve.
};

// Piecewise-linear interpolation at a fractional index. `values` has at least 2 entries.
inline double interpolate_values(const std::vector<double>& values, double index) {
  const int k = clamp(int(index), 0, int(values.size()) - 2);
  const double fraction = index - k;
  return fraction >= 1 ? values[k + 1]
                       : values[k] + max(fraction, 0.) * (values[k + 1] - values[k]);
}

// The inverse of interpolate_values for nondecreasing `values`: the last index that has `value`.
inline double find_fractional_index(const std::vector<double>& values, double value) {
  const auto next = std::upper_bound(values.begin(), values.end(), value);
  if (next == values.begin() || next == values.end())
    return next == values.begin() ? 0 : double(values.size() - 1);
  return double(next - values.begin() - 1) + (value - next[-1]) / (*next - next[-1]);
}

inline double snap_to_vertex(double position) {
  const double vertex = std::round(position);
  return std::fabs(position - vertex) < kPositionTolerance ? vertex : position;
}

class UnrolledCurve {
 public:
  UnrolledCurve(SrvView srv, bool closed) : srv_(srv), closed_(closed), lengths_(1, 0.) {
    for (int j = 0; j < srv.count * (1 + closed); ++j) {
      const double length = dot(get_edge(j), get_edge(j), srv.dim);
      lengths_.push_back(lengths_.back() + length);
      min_edge_length_ = min(min_edge_length_, length);
    }
  }

  bool is_closed() const { return closed_; }
  int get_edge_count() const { return srv_.count; }
  double get_min_edge_length() const { return min_edge_length_; }
  const double* get_edge(int j) const { return srv_[j < srv_.count ? j : j - srv_.count]; }

  // An offset is the length from the first vertex.
  double get_offset(double position) const { return interpolate_values(lengths_, position); }
  double get_position(double offset) const {
    return snap_to_vertex(find_fractional_index(lengths_, offset));
  }
  double get_length(SubArc arc) const { return get_offset(arc.end) - get_offset(arc.start); }
  double get_max_start_offset(double length) const { return closed_ ? 1 : max(1 - length, 0.); }

  // The arc of this length whose start is nearest to `offset`.
  SubArc make_arc(double offset, double length) const {
    offset = closed_ ? offset - std::floor(offset) : clamp(offset, 0., max(1 - length, 0.));
    return {get_position(offset), get_position(offset + length)};
  }

  // The piece also has vertices at the positions `splits`.
  CurvePiece cut_arc(SubArc arc, std::initializer_list<double> splits = {}) const {
    CurvePiece piece{{{}, srv_.dim}, {arc.start}};
    piece.positions.reserve(std::size_t(max(arc.end - arc.start, 0.)) + 5);
    piece.srv.values.reserve(piece.positions.capacity() * srv_.dim);
    for (double from = arc.start, to; from < arc.end; from = to) {
      to = min(int(from) + 1., arc.end);
      for (const double split : splits) to = split > from ? min(to, split) : to;
      const double scale = std::sqrt(to - from), *edge = get_edge(int(from));
      for (int k = 0; k < srv_.dim; ++k) piece.srv.values.push_back(scale * edge[k]);
      piece.positions.push_back(to);
    }
    return piece;
  }

 private:
  SrvView srv_;
  bool closed_;
  std::vector<double> lengths_;
  double min_edge_length_ = 1;
};

}  // namespace elasticurve::core
