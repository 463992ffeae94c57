#include "s2learn/stream/stream.h"

#include <pybind11/eigen.h>
#include <pybind11/native_enum.h>
#include <pybind11/stl.h>

#include "bindings.h"
#include "s2learn/common/kernels.h"
#include "s2learn/stream/paper_sampler.h"
#include "s2learn/stream/selective_sampler.h"

namespace s2learn::bindings {

namespace {

template <class Sampler, class Number>
py::class_<Sampler> bind_sampler(py::module_& module, const char* name) {
  py::class_<Sampler> sampler(module, name);
  sampler
      .def("observe",
           [](Sampler& self, const Array<Number>& features, Node node) {
             const auto [prediction, ask] = self.observe(rows(features), node);
             return py::make_tuple(prediction, ask);
           })
      .def("tell", [](Sampler& self, const Array<Number>& features, Node node,
                      Label label) { self.tell(rows(features), node, label); })
      .def("run",
           [](Sampler& self, const Array<Number>& features, const Array<Node>& nodes,
              const Array<Label>& labels) {
             Array<Label> predictions(nodes.size());
             Array<bool> asked(nodes.size());
             const std::span predicted(predictions.mutable_data(), nodes.size());
             const std::span queried(asked.mutable_data(), nodes.size());
             interruptibly([&] {
               run_stream(self, rows(features), view(nodes), view(labels), predicted, queried);
             });
             return py::make_tuple(predictions, asked);
           })
      .def("predict",
           [](const Sampler& self, const Array<Number>& features, const Array<Node>& nodes) {
             return to_array(interruptibly([&] {
               std::vector<Label> labels;
               for (const Node node : view(nodes)) {
                 if (labels.size() % kNodesBetweenChecks == 0) check_for_interrupt();
                 labels.push_back(self.predict(rows(features), node));
               }
               return labels;
             }));
           })
      .def(pickling<Sampler>());
  return sampler;
}

}  // namespace

void bind_stream(py::module_& module) {
  module.def("instruction_sets", instruction_sets);
  module.def("use_instruction_set", use_instruction_set);

  py::native_enum<Asking>(module, "Asking", "enum.Enum")
      .value("ALWAYS", Asking::kAlways)
      .value("CONSERVATIVE", Asking::kConservative)
      .value("AGGRESSIVE", Asking::kAggressive)
      .value("VARIANCE", Asking::kVariance)
      .finalize();

  bind_sampler<PaperSampler, double>(module, "PaperSampler")
      .def(py::init<const VectorView&, double, Asking, double, Label, std::uint64_t>())
      .def("models", [](const PaperSampler& self) {
        py::list models;
        for (const Ridge& task : self.tasks()) {
          models.append(py::make_tuple(Vector(task.weights().col(0)), Matrix(task.inverse())));
        }
        return models;
      });

  bind_sampler<SelectiveSampler, float>(module, "SelectiveSampler")
      .def(py::init([](const Array<Node>& widths, const Array<Node>& components,
                       const Array<Node>& regions, std::int64_t allowance, std::uint64_t seed) {
        return SelectiveSampler(view(widths), view(components), view(regions), allowance, seed);
      }))
      .def("ridge", &SelectiveSampler::model, py::return_value_policy::reference_internal)
      .def("told", [](const SelectiveSampler& self) { return to_array(self.told()); })
      .def("relearn",
           [](SelectiveSampler& self, const Array<float>& features) {
             without_gil([&] { self.relearn(rows(features)); });
           })
      .def("release", &SelectiveSampler::release)
      .def("classes", [](const SelectiveSampler& self) { return to_array(self.classes()); });
}

}  // namespace s2learn::bindings
