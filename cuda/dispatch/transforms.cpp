#include "dispatch/transforms.hpp"

namespace elasticurve::cuda {
namespace {

int get_tile_count(std::int64_t row_count) {
  return int(divide_rounding_up<std::int64_t>(row_count, kTileRows));
}

template <class Real>
class TransformRunner {
 public:
  TransformRunner(Session& session, Operation operation, const TransformArrays<Real>& arrays)
      : session_(session), stream_(session.get_stream()), operation_(operation), arrays_(arrays) {
    arrays_.flags = session.get_transform_flags();
  }

  // Most calls need one run and no workspace; the kernels report in pinned memory if that is wrong.
  std::optional<int> run_until_complete() {
    const TransformFlags flags = run_kernels();
    if (flags.has_invalid_input) {
      arrays_.first_invalid_curve = allocate_array<int>(1);
      fill_bytes(arrays_.first_invalid_curve, 0x7F, sizeof(int), stream_);
      run_kernels();
      return session_.download(arrays_.first_invalid_curve, 1, stream_)[0];
    }
    if (flags.needs_integrals) {
      const PackedRows<Real>& warped = arrays_.others.values ? arrays_.others : arrays_.curves;
      launch_edge_scan(ScanKind::srv_integral, warped.rows, warped.dim);
      run_kernels();
    }
    return std::nullopt;
  }

 private:
  template <class T>
  T* allocate_array(std::size_t count) {
    return reinterpret_cast<T*>(buffers_.emplace_back(session_.allocate(count * sizeof(T))).get());
  }

  TransformFlags run_kernels() {
    *arrays_.flags = {};
    const RowLayout& rows = arrays_.curves.rows;
    if (arrays_.closed) {
      arrays_.has_coincident_ends = allocate_array<std::uint8_t>(rows.curve_count);
      fill_bytes(arrays_.has_coincident_ends, 0, rows.curve_count, stream_);
      session_.launch(ClosureTask<Real>{arrays_}, {get_tile_count(rows.row_count)}, stream_);
    }
    switch (operation_) {
      case Operation::srvt:
        launch_for_dimension<Operation::srvt>();
        break;
      case Operation::interpolate:
        launch_for_dimension<Operation::interpolate>();
        break;
      case Operation::apply_warp:
        launch_for_dimension<Operation::apply_warp>();
        break;
      case Operation::inverse_srvt:
        launch_scan(ScanKind::points, arrays_.out_rows, arrays_.curves.dim);
        break;
      case Operation::resample:
        if (!arrays_.edge_sums) launch_edge_scan(ScanKind::arc_length, rows, 1);
        launch_elements<Operation::resample, 0>();
        break;
      case Operation::warp_gain:
        if (!arrays_.interval_gains)
          arrays_.interval_gains = allocate_array<double>(rows.row_count);
        launch_elements<Operation::warp_gain, 0>();
        launch_scan(ScanKind::gain, rows, 1);
    }
    session_.wait_for_stream(stream_);
    return *arrays_.flags;
  }

  // A constant dimension removes the loops over coordinates, which are most of the instructions.
  template <Operation Op>
  void launch_for_dimension() {
    if (arrays_.curves.dim == 2) return launch_elements<Op, 2>();
    if (arrays_.curves.dim == 3) return launch_elements<Op, 3>();
    launch_elements<Op, 0>();
  }

  template <Operation Op, int Dim>
  void launch_elements() {
    using Task = ElementTask<Real, Op, Dim>;
    const std::int64_t row_count = std::max(
        {arrays_.out_rows.row_count, arrays_.curves.rows.row_count, arrays_.others.rows.row_count});
    session_.launch(Task{arrays_}, {get_tile_count(row_count), Task::kSharedBytes}, stream_);
  }

  void launch_edge_scan(ScanKind kind, const RowLayout& rows, int channel_count) {
    arrays_.edge_sums = allocate_array<double>(rows.row_count * channel_count);
    launch_scan(kind, rows, channel_count);
  }

  void launch_scan(ScanKind kind, const RowLayout& rows, int channel_count) {
    const int tile_count = get_tile_count(rows.row_count);
    const TileSums sums{allocate_array<SegmentSum>(std::size_t(tile_count) * channel_count),
                        tile_count, channel_count};
    if (tile_count > 1) {
      session_.launch(ScanTask<Real>{arrays_, kind, rows, sums, false}, {tile_count}, stream_);
      session_.launch(CarryTask{sums}, {channel_count}, stream_);
    }
    session_.launch(ScanTask<Real>{arrays_, kind, rows, sums, true}, {tile_count}, stream_);
  }

  Session& session_;
  const Stream stream_;
  const Operation operation_;
  TransformArrays<Real> arrays_;
  std::vector<DeviceBuffer> buffers_;
};

}  // namespace

template <class Real>
std::optional<int> run_transform(Session& session, Operation operation,
                                 const TransformArrays<Real>& arrays) {
  if (arrays.curves.rows.curve_count == 0) return std::nullopt;
  TransformRunner<Real> runner(session, operation, arrays);
  std::optional<int> invalid_curve;
  session.run([&] { invalid_curve = runner.run_until_complete(); });
  return invalid_curve;
}

template std::optional<int> run_transform(Session&, Operation, const TransformArrays<float>&);
template std::optional<int> run_transform(Session&, Operation, const TransformArrays<double>&);

}  // namespace elasticurve::cuda
