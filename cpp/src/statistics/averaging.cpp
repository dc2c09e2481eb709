#include "statistics/averaging.hpp"

#include <algorithm>
#include <numeric>

namespace elasticurve::statistics {
namespace {

// Template positions are rounded to ticks. An SRV density grows as 1 / sqrt(width), so narrower
// segments would dominate the rounding error of the running sums. The mean moves by about a tick.
constexpr int kTickBits = 30;
constexpr std::int64_t kTicksPerEdge = std::int64_t(1) << kTickBits;

std::int64_t convert_to_ticks(double position) {
  return std::int64_t(position * kTicksPerEdge + 0.5);
}
double convert_to_edges(std::int64_t ticks) { return double(ticks) / kTicksPerEdge; }

// The part of a path between two consecutive points.
struct Segment {
  std::int64_t start, width;  // On the template, in ticks.
  const double* srv;          // Of the curve's edge.
  double scale;               // The curve's weight, times the square root of the edge fraction.
};

// Calls visit(segment) in the order of the matchings, which fixes the order of every sum.
template <class Visit>
void for_each_segment(cpu::CpuContext& context, std::span<const Matching> matchings,
                      std::span<const double> weights, int edge_count, Visit visit) {
  const std::int64_t period = edge_count * kTicksPerEdge;
  for (std::size_t index = 0; index < matchings.size(); ++index) {
    const std::vector<core::Point>& path = matchings[index].path;
    const RowMatrix& srv = matchings[index].srv;
    for (std::size_t k = 1; k < path.size(); ++k) {
      const core::Point from = path[k - 1], to = path[k];
      const std::int64_t start = convert_to_ticks(from.x), width = convert_to_ticks(to.x) - start;
      // An open path may end with segments along the curve alone, after the last template edge.
      const bool wraps = start >= period && !(start == period && width == 0);
      const std::size_t edge = std::size_t((from.y + to.y) / 2) % srv.get_row_count();
      visit(Segment{wraps ? start % period : start, width, srv[edge],
                    weights[index] * std::sqrt(to.y - from.y)});
    }
    context.check_cancellation(std::int64_t(path.size()) * 8 * srv.get_column_count());
  }
}

void add_scaled(double* sum, const double* values, double scale, int count) {
  for (int k = 0; k < count; ++k) sum[k] += scale * values[k];
}

// The segments that start at one position, and the ends of segments inside a template edge.
struct Event {
  std::int64_t position;
  // For a change of the running sum, `scale` includes 1 / sqrt(width) and is negative at an end.
  const double* srv;
  double scale;
  bool is_insertion;  // A segment of width 0.
};

// Sorted by position, and otherwise in the order of the segments.
std::vector<Event> collect_events(cpu::CpuContext& context, std::span<const Matching> matchings,
                                  std::span<const double> weights, int edge_count) {
  std::vector<Event> events;
  std::vector<std::size_t> offsets(edge_count + 2);
  const auto add_event = [&](Event event) {
    events.push_back(event);
    ++offsets[(event.position >> kTickBits) + 1];
  };
  for_each_segment(context, matchings, weights, edge_count, [&](const Segment& segment) {
    if (segment.width == 0) return add_event({segment.start, segment.srv, segment.scale, true});
    const double density = segment.scale / std::sqrt(convert_to_edges(segment.width));
    const std::int64_t end = segment.start + segment.width;
    add_event({segment.start, segment.srv, density, false});
    if (end % kTicksPerEdge != 0) add_event({end, segment.srv, -density, false});
  });

  // A counting sort by edge leaves short ranges for the comparison sort.
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  std::vector<Event> sorted(events.size());
  for (const Event& event : events) sorted[offsets[event.position >> kTickBits]++] = event;
  for (int edge = 0; edge < edge_count; ++edge) {
    const std::size_t begin = edge > 0 ? offsets[edge - 1] : 0, end = offsets[edge];
    std::ranges::stable_sort(sorted.begin() + begin, sorted.begin() + end, {}, &Event::position);
    context.check_cancellation(std::int64_t(end - begin) * 32);
  }
  return sorted;
}

}  // namespace

IntervalAverages average_over_edges(cpu::CpuContext& context, std::span<const Matching> matchings,
                                    std::span<const double> weights, int edge_count) {
  const int column_count = matchings.front().srv.get_column_count();
  IntervalAverages averages{std::vector<double>(edge_count), std::vector<double>(edge_count, 1),
                            RowMatrix(edge_count, column_count)};
  std::iota(averages.positions.begin(), averages.positions.end(), 0.);
  for_each_segment(context, matchings, weights, edge_count, [&](const Segment& segment) {
    if (segment.width == 0) return;
    add_scaled(averages.srv[segment.start >> kTickBits], segment.srv,
               segment.scale * std::sqrt(convert_to_edges(segment.width)), column_count);
  });
  return averages;
}

IntervalAverages average_between_breakpoints(cpu::CpuContext& context,
                                             std::span<const Matching> matchings,
                                             std::span<const double> weights, int edge_count) {
  const int column_count = matchings.front().srv.get_column_count();
  const std::vector<Event> events = collect_events(context, matchings, weights, edge_count);
  IntervalAverages averages{{}, {}, RowMatrix(0, column_count)};
  const auto add_interval = [&](std::int64_t start, std::int64_t width, const double* srv,
                                double scale) {
    const std::size_t row = averages.positions.size();
    averages.positions.push_back(convert_to_edges(start));
    averages.widths.push_back(convert_to_edges(width));
    averages.srv.resize(row + 1);
    add_scaled(averages.srv[row], srv, scale, column_count);
  };

  std::vector<double> density(column_count);
  for (std::size_t index = 0; index < events.size(); ++index) {
    const Event& event = events[index];
    if (event.is_insertion) {
      add_interval(event.position, 0, event.srv, event.scale);
    } else {
      add_scaled(density.data(), event.srv, event.scale, column_count);
    }
    const std::int64_t next =
        index + 1 < events.size() ? events[index + 1].position : edge_count * kTicksPerEdge;
    if (next == event.position) continue;
    const std::int64_t width = next - event.position;
    add_interval(event.position, width, density.data(), std::sqrt(convert_to_edges(width)));
    // Every segment ends at a template vertex or before it.
    if (next % kTicksPerEdge == 0) std::ranges::fill(density, 0);
    context.check_cancellation(8 * column_count);
  }
  return averages;
}

}  // namespace elasticurve::statistics
