// Binds the dispatch layer. CuPy owns the device memory, and pointers arrive as integers.
#include <pybind11/functional.h>
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "alignment/summary.hpp"
#include "dispatch/comparison.hpp"
#include "dispatch/transforms.hpp"
#include "python/bindings.hpp"
#if defined(EC_EMULATION)
#include "primitives/emulation/device.hpp"
#endif

using namespace elasticurve;
using namespace elasticurve::cuda;
namespace py = pybind11;

namespace {

using PackedFields = std::tuple<Pointer, Pointer, Pointer, int>;
using Counts = py::array_t<std::int64_t, py::array::c_style | py::array::forcecast>;

template <class Real>
PackedCurves<Real> to_packed_curves(const PackedFields& fields) {
  const auto [points, offsets, times, dim] = fields;
  return {Address{points}, Address{offsets}, Address{times}, dim};
}

// `allocate` returns an object that owns the memory at its `ptr`.
std::unique_ptr<Session> create_session(int device_index, Pointer stream, py::function allocate,
                                        std::function<std::size_t()> get_free_bytes,
                                        const LaunchParameters& parameters) {
  const auto allocate_buffer = [allocate](std::size_t byte_count) {
    const py::gil_scoped_acquire gil;
    py::object memory = allocate(byte_count);
    char* data = Address{memory.attr("ptr").cast<Pointer>()};
    return DeviceBuffer(data, [owner = memory.release()](char*) {
      const py::gil_scoped_acquire deleter_gil;
      owner.dec_ref();
    });
  };
  const auto check_interrupt = [] {
    const py::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
  };
  return std::make_unique<Session>(
      device_index, Address{stream},
      HostCallbacks{allocate_buffer, std::move(get_free_bytes), check_interrupt}, parameters);
}

// Both modules of a test build bind these types.
template <class T>
py::class_<T> bind_class(py::module_& module, const char* name) {
  return {module, name, py::module_local()};
}

void bind_session(py::module_& module) {
  auto parameters = bind_class<LaunchParameters>(module, "LaunchParameters").def(py::init());
#define EC_BIND_PARAMETER(type, name, value) \
  parameters.def_readwrite(#name, &LaunchParameters::name);
  EC_LAUNCH_PARAMETERS(EC_BIND_PARAMETER)
  module.attr("launch_parameters") = LaunchParameters{};

  bind_class<Statistics>(module, "Statistics")
      .def_readonly("launch_counts", &Statistics::launch_counts)
      .def_readonly("traced_pair_count", &Statistics::traced_pair_count)
      .def_readonly("deferred_pair_count", &Statistics::deferred_pair_count)
      .def_readonly("max_workspace_bytes", &Statistics::max_workspace_bytes);
  bind_class<Session>(module, "Session")
      .def(py::init(&create_session))
      .def_readonly("statistics", &Session::statistics)
      .def("get_available_bytes", &Session::get_available_bytes)
      .def("release_workspaces", &Session::release_workspaces);
  py::register_local_exception<OutOfDeviceMemory>(module, "OutOfDeviceMemory", PyExc_MemoryError);
}

void bind_comparisons(py::module_& module) {
  bind_class<Collection>(module, "Collection")
      .def("find_invalid_curve", [](const Collection& collection) -> std::optional<std::size_t> {
        const auto found = std::ranges::find(collection.edge_counts, kInvalidCurve);
        if (found == collection.edge_counts.end()) return std::nullopt;
        return found - collection.edge_counts.begin();
      });
  module.def(
      "compute_tile",
      [](Session& session, const Collection& rows, const Collection& columns,
         const Options& options, std::pair<int, int> origin, std::pair<int, int> shape,
         Pointer distances, Pointer mirror, Pointer cutoffs,
         const ProgressCallback& report_progress) {
        compute_tile(session, rows, columns, options,
                     {Address{distances}, Address{mirror}, origin.first, origin.second, shape.first,
                      shape.second, Address{cutoffs}},
                     report_progress);
      },
      ReleaseGil());
  module.def(
      "align_pairs",
      [](Session& session, const Collection& rows, const Collection& columns,
         const Options& options, int first_pair, int pair_count, const AlignmentPointers& out,
         const ProgressCallback& report_progress) {
        align_pairs(session, rows, columns, options, pair_count,
                    to_alignment_output(out, first_pair), report_progress);
      },
      ReleaseGil());
  module.attr("ALIGNMENT_FIELD_COUNT") = int{AlignmentOutput::kFieldCount};
  module.def("get_path_capacity", py::vectorize([](int a, int b, const Options* options) {
               return std::int64_t(core::get_output_path_capacity(a, b, *options));
             }));
  module.def("get_history_capacity", &core::get_history_capacity);
}

template <class Real>
Collection prepare(Session& session, const PackedFields& curves, const Counts& point_counts,
                   const Options& options) {
  const std::span counts(point_counts.data(), point_counts.size());
  const py::gil_scoped_release released;
  return prepare_collection(session, to_packed_curves<Real>(curves), counts, options);
}

// The address of the offsets or 0, the total row count, and the curve count.
using LayoutFields = std::tuple<Pointer, std::int64_t, int>;
// The addresses of the values and the times, the dimension, and the layout.
using RowFields = std::tuple<Pointer, Pointer, int, LayoutFields>;

RowLayout to_row_layout(const LayoutFields& fields) {
  const auto [offsets, row_count, curve_count] = fields;
  return {Address{offsets}, row_count, curve_count, int(row_count / std::max(curve_count, 1))};
}

template <class Real>
PackedRows<Real> to_packed_rows(const std::optional<RowFields>& fields) {
  if (!fields) return {};
  const auto& [values, times, dim, layout] = *fields;
  return {Address{values}, to_row_layout(layout), Address{times}, dim};
}

template <class Real>
std::optional<int> transform(Session& session, Operation operation, const RowFields& curves,
                             const std::optional<RowFields>& values,
                             const std::optional<RowFields>& others, bool closed,
                             const LayoutFields& out_rows, Pointer out, Pointer gains) {
  return run_transform<Real>(
      session, operation,
      {to_packed_rows<Real>(curves), to_packed_rows<Real>(values), to_packed_rows<Real>(others),
       closed, to_row_layout(out_rows), Address{out}, Address{gains}});
}

template <class Real>
void bind_precision(py::module_ module) {
  module.def("prepare", &prepare<Real>);
  module.def("transform", &transform<Real>, ReleaseGil());
}

void bind_operation(py::module_& module) {
  py::enum_<Operation>(module, "Operation", py::module_local())
      .value("srvt", Operation::srvt)
      .value("inverse_srvt", Operation::inverse_srvt)
      .value("interpolate", Operation::interpolate)
      .value("resample", Operation::resample)
      .value("apply_warp", Operation::apply_warp)
      .value("warp_gain", Operation::warp_gain);
}

#if defined(EC_EMULATION)
void bind_emulation(py::module_& module) {
  bind_class<emulation::LaneUsage>(module, "LaneUsage")
      .def_readonly("active", &emulation::LaneUsage::active)
      .def_readonly("occupied", &emulation::LaneUsage::occupied);
  bind_class<emulation::Device>(module, "EmulatedDevice")
      .def_readwrite("reverse_lanes", &emulation::Device::reverse_lanes)
      .def_readwrite("failing_kernel", &emulation::Device::failing_kernel)
      .def_readwrite("lane_usage", &emulation::Device::lane_usage);
  module.attr("emulated_device") = &emulation::get_device();
}
#endif

}  // namespace

PYBIND11_MODULE(EC_MODULE, module) {
  py::module_::import("elasticurve._core");  // It registers Options.
  bind_session(module);
  bind_comparisons(module);
  bind_gradient(module);
  bind_operation(module);
  bind_precision<float>(module.def_submodule("float32"));
  bind_precision<double>(module.def_submodule("float64"));
#if defined(EC_EMULATION)
  bind_emulation(module);
#endif
}
