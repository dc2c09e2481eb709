#include "bindings.hpp"

using namespace elasticurve;

PYBIND11_MODULE(_core, module) {
  python::bind_options(module);

  module.def("get_instruction_sets", &instruction_sets);
  module.def("get_instruction_set", &instruction_set);
  module.def("use_instruction_set", &use_instruction_set);

  python::bind_checks(module);
  python::bind_comparisons(module);
  python::bind_geodesics(module);
  python::bind_gradients(module);
  python::bind_mean(module);
  python::bind_registration(module);
  python::bind_sampled(module);
  python::bind_sphere(module);
  python::bind_transforms(module);
  python::bind_testing(module);
}
