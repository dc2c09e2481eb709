// Options and its parts.
#include "alignment/pair_alignment.hpp"
#include "bindings.hpp"

namespace elasticurve::python {

void bind_options(py::module_& module) {
  py::enum_<Method>(module, "Method")
      .value("exact", Method::exact)
      .value("dp", Method::dp)
      .value("none", Method::none)
      .value("resnet", Method::resnet);

  py::enum_<Layer>(module, "Layer")
      .value("pointwise", Layer::pointwise)
      .value("dense", Layer::dense)
      .value("vanishing", Layer::vanishing)
      .value("derivative", Layer::derivative);

  py::class_<Training>(module, "Training")
      .def_readwrite("layer", &Training::layer)
      .def_readwrite("layers", &Training::layers)
      .def_readwrite("sigmoid", &Training::sigmoid)
      .def_readwrite("adam", &Training::adam)
      .def_readwrite("steps", &Training::steps)
      .def_readwrite("rate", &Training::rate)
      .def_readwrite("scale", &Training::scale)
      .def_readwrite("tolerance", &Training::tolerance)
      .def_readwrite("warm_start", &Training::warm_start)
      .def_readwrite("seed", &Training::seed);

  py::class_<Options>(module, "Options")
      .def(py::init<>())
      .def_readwrite("method", &Options::method)
      .def_readwrite("penalty", &Options::penalty)
      .def_readwrite("closed", &Options::closed)
      .def_readwrite("ignore_rotation", &Options::ignore_rotation)
      .def_readwrite("ignore_scale", &Options::ignore_scale)
      .def_readwrite("ignore_reflection", &Options::ignore_reflection)
      .def_readwrite("ignore_direction", &Options::ignore_direction)
      .def_readwrite("effort", &Options::effort)
      .def_readwrite("tolerance", &Options::tolerance)
      .def_readwrite("partial", &Options::partial)
      .def_readwrite("min_coverage", &Options::min_coverage)
      .def_readwrite("prune", &Options::prune)
      .def_readwrite("neighbourhood", &Options::neighbourhood)
      .def_readwrite("subdivide", &Options::subdivide)
      .def_readwrite("band", &Options::band)
      .def_readwrite("training", &Options::training);

  module.attr("AUTO_TOLERANCE") = kAutoTolerance;
  module.attr("NO_PROOF") = kNoProof;

  module.def("get_variants", [](const Options& options, int dim) {
    std::vector<std::pair<bool, bool>> allowed;
    for (int index = 0; index < core::kVariantCount; ++index) {
      const core::Variant variant = core::get_variant(index);
      if (core::is_variant_allowed(options, dim, variant))
        allowed.emplace_back(variant.mirrored, variant.reversed);
    }
    return allowed;
  });
}

}  // namespace elasticurve::python
