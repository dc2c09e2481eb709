#include "dispatch/pair_groups.hpp"

#include <algorithm>
#include <numeric>

namespace elasticurve::cuda {
namespace {

// Up to this many edges a table is small, so a launch for a few pairs costs more than it saves.
constexpr int kMaxShortEdgeCount = 256;
// A class of short curves has at least the curves, or the pairs, for a thousand pairs.
constexpr int kMinClassCurves = 32, kMinClassPairs = 1024;

// Splits items of falling get_size(index) into classes. None crosses a limit of a kernel, so which
// kernel solves a pair does not depend on the other curves.
template <class GetSize>
std::vector<IndexRange> split_into_classes(IndexRange items, GetSize get_size, int min_count,
                                           bool are_functions, const LaunchParameters& parameters) {
  std::vector<IndexRange> classes;
  for (int first = items.first, end = items.first + items.count, next; first < end; first = next) {
    const int largest = get_size(first);
    const auto is_in_class = [&](int index) {
      const int size = get_size(index);
      const auto crosses = [&](int limit) { return size <= limit && largest > limit; };
      if (crosses(parameters.dp_max_edges) || (are_functions && crosses(parameters.max_runs)))
        return false;
      const bool is_too_small = index - first < min_count || end - index < min_count;
      return size * parameters.size_class_ratio >= largest ||
             (is_too_small && largest <= kMaxShortEdgeCount);
    };
    for (next = first + 1; next < end && is_in_class(next);) ++next;
    classes.push_back({first, next - first});
  }
  return classes;
}

}  // namespace

std::vector<PairGroup> group_tile_pairs(Session& session, const Collection& rows,
                                        IndexRange row_range, const Collection& columns,
                                        IndexRange column_range, bool triangle) {
  std::vector<int> order;  // The rows, and then the columns.
  const auto add_classes = [&](const Collection& collection, IndexRange range) {
    const int first = int(order.size());
    order.resize(first + range.count);
    std::iota(order.begin() + first, order.end(), range.first);
    std::ranges::stable_sort(order.begin() + first, order.end(), std::greater(),
                             [&](int index) { return collection.edge_counts[index]; });
    return split_into_classes(
        {first, range.count}, [&](int index) { return collection.edge_counts[order[index]]; },
        kMinClassCurves, collection.dim == 1, session.parameters);
  };
  const std::vector<IndexRange> row_classes = add_classes(rows, row_range);
  const std::vector<IndexRange> column_classes =
      triangle ? row_classes : add_classes(columns, column_range);
  const int* device_order = session.upload(order);

  std::vector<PairGroup> groups;
  for (const IndexRange row : row_classes) {
    for (const IndexRange column : column_classes) {
      if (triangle && column.first < row.first) continue;
      const bool is_diagonal = triangle && column.first == row.first;
      const std::int64_t count = is_diagonal ? std::int64_t{row.count} * (row.count - 1) / 2
                                             : std::int64_t{row.count} * column.count;
      const auto [n, m] =
          std::minmax(rows.edge_counts[order[row.first]], columns.edge_counts[order[column.first]]);
      const PairSet pairs{rows.curves,
                          columns.curves,
                          is_diagonal ? PairLayout::triangle : PairLayout::rectangle,
                          device_order + row.first,
                          device_order + column.first,
                          column.count,
                          nullptr};
      if (count > 0) groups.push_back({pairs, count, n, m});
    }
  }
  return groups;
}

std::vector<PairGroup> group_listed_pairs(Session& session, const Collection& rows,
                                          const Collection& columns, std::vector<CurvePair> pairs) {
  const auto get_sizes = [&](CurvePair pair) {
    const auto [n, m] = std::minmax(rows.edge_counts[pair.row], columns.edge_counts[pair.column]);
    return std::pair(m, n);
  };
  std::ranges::stable_sort(pairs, std::greater(), get_sizes);
  const CurvePair* device_pairs = session.upload(pairs);
  const auto get_m = [&](int index) { return get_sizes(pairs[index]).first; };
  std::vector<PairGroup> groups;
  for (const IndexRange range : split_into_classes({0, int(pairs.size())}, get_m, kMinClassPairs,
                                                   rows.dim == 1, session.parameters)) {
    int max_n = 0;
    for (const CurvePair pair : std::span(pairs).subspan(range.first, range.count))
      max_n = std::max(max_n, get_sizes(pair).second);
    const PairSet set{rows.curves,
                      columns.curves,
                      PairLayout::list,
                      nullptr,
                      nullptr,
                      0,
                      device_pairs + range.first};
    groups.push_back({set, range.count, max_n, get_m(range.first)});
  }
  return groups;
}

}  // namespace elasticurve::cuda
