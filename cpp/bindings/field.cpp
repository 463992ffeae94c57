#include <pybind11/eigen.h>

#include "bindings.h"
#include "s2learn/graph/field_chooser.h"

namespace s2learn::bindings {

namespace {

template <class Doubt>
Array<Node> ask(FieldChooser& self, const Field& field, const Array<float>& pool,
                const Doubt& doubt, const Array<float>& pending, const Array<Node>& components,
                std::size_t count, bool balanced) {
  return to_array(interruptibly([&] {
    return self.ask(field, rows(pool), doubt, {rows(pending), view(components)}, count,
                    balanced ? Goal::kBalanced : Goal::kAccuracy);
  }));
}

}  // namespace

void bind_field(py::module_& module) {
  py::class_<Diffusion>(module, "Diffusion")
      .def(py::init([](const Adjacency& graph, const Array<float>& shares) {
        return Diffusion(graph, view(shares));
      }))
      .def("smooth",
           [](const Diffusion& self, const Scores& field, const Array<Label>& told, int steps) {
             return interruptibly([&] { return self.smooth(field, view(told), steps); });
           })
      .def("enclosures",
           [](const Diffusion& self, const Array<Label>& walls) {
             return to_array(without_gil([&] { return self.enclosures(view(walls)); }));
           })
      .def(pickling<Diffusion>());

  py::class_<ComponentRidge>(module, "ComponentRidge")
      .def("scores",
           [](const ComponentRidge& self, const Array<float>& features,
              const Array<Node>& components) {
             return interruptibly([&] { return self.scores({rows(features), view(components)}); });
           })
      .def("variances",
           [](const ComponentRidge& self, const Array<float>& features,
              const Array<Node>& components) {
             return to_array(
                 interruptibly([&] { return self.variances({rows(features), view(components)}); }));
           })
      .def("without", [](const ComponentRidge& self, const Array<float>& features,
                         const Array<Node>& components, const Array<Label>& labels) {
        return without_gil([&] {
          ComponentRidge rest = self;
          rest.unlearn({rows(features), view(components)}, view(labels));
          return rest;
        });
      });

  py::class_<Field>(module, "Field")
      .def(py::init([](const Array<Node>& widths) { return Field(view(widths)); }))
      .def("tell",
           [](Field& self, const Array<float>& features, const Array<Node>& components,
              const Array<Label>& labels) {
             without_gil([&] { self.tell({rows(features), view(components)}, view(labels)); });
           })
      .def("ridge", &Field::classes, py::return_value_policy::reference_internal)
      .def(pickling<Field>());

  py::class_<FieldChooser>(module, "FieldChooser")
      .def(py::init([](const Array<double>& degrees, const Array<Node>& components,
                       const Array<double>& masses, std::uint64_t seed) {
        return FieldChooser(view(degrees), view(components), view(masses), seed);
      }))
      .def("ask", ask<Diffusion>)
      .def("ask", ask<ScoresView>)
      .def("tell", [](FieldChooser& self, const Array<Node>& places,
                      const Array<Label>& labels) { self.tell(view(places), view(labels)); })
      .def("set_pending", [](FieldChooser& self, const Array<Node>& places,
                             bool pending) { self.set_pending(view(places), pending); })
      .def(pickling<FieldChooser>());
}

}  // namespace s2learn::bindings
