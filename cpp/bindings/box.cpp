#include <algorithm>

#include "bindings.h"
#include "s2learn/box/tracer.h"

namespace s2learn::bindings {

namespace {

// Rows of the unit cube, checked once and then read as Points.
class Rows {
 public:
  Rows(const Array<double>& points, const Tracer& tracer)
      : values_(view(points)), dimension_(tracer.dimension()) {
    require(points.ndim() == 2 && points.shape(1) == dimension_, "points have the wrong shape");
    require(std::ranges::all_of(values_, [](double x) { return x >= 0 && x <= 1; }),
            "a point is outside the unit cube");
  }

  [[nodiscard]] py::ssize_t size() const { return std::ssize(values_) / dimension_; }

  Point operator[](py::ssize_t row) const {
    Point x{};
    std::copy_n(&values_[row * dimension_], dimension_, x.begin());
    return x;
  }

 private:
  std::span<const double> values_;
  py::ssize_t dimension_;
};

Tracer make(const Array<std::int64_t>& steps, double noise, std::uint64_t seed) {
  require(steps.size() >= 1 && steps.size() <= kMaxDimension, "bad dimension");
  require(std::ranges::min(view(steps)) >= 0 && noise < 0.5, "bad steps or noise");
  Domain domain{static_cast<int>(steps.size()), {}};
  std::ranges::copy(view(steps), domain.steps.begin());
  return {domain, noise, seed};
}

auto ask(Tracer& self, std::size_t count) {
  std::vector<double> values;
  for (const Point& x : without_gil([&] { return self.ask(count); })) {
    values.insert(values.end(), x.begin(), x.begin() + self.dimension());
  }
  const py::ssize_t columns = self.dimension();
  return to_array(values).reshape({std::ssize(values) / columns, columns});
}

void tell(Tracer& self, const Array<double>& points, const Array<Label>& labels) {
  const Rows rows(points, self);
  require(labels.size() == rows.size(), "points and labels differ in length");
  std::vector<Answer> answers;
  for (const Label label : view(labels)) {
    require(label >= kNoAnswer && label < kMaxNodes, "bad label");
    answers.push_back({rows[std::ssize(answers)], label});
  }
  without_gil([&] { self.tell(answers); });
}

template <void (Tracer::*Verb)(const Point&)>
void for_each(Tracer& self, const Array<double>& points) {
  const Rows rows(points, self);
  for (py::ssize_t row = 0; row < rows.size(); ++row) (self.*Verb)(rows[row]);
}

auto predict(const Tracer& self, const Array<double>& points) {
  const Rows rows(points, self);
  std::vector<Label> labels(rows.size());
  without_gil([&] {
    for (py::ssize_t row = 0; row < rows.size(); ++row) labels[row] = self.predict(rows[row]);
  });
  return to_array(labels);
}

auto chances(const Tracer& self, const Array<double>& points) {
  const Rows rows(points, self);
  const py::ssize_t classes = self.class_count();
  Array<double> result({rows.size(), classes});
  double* out = result.mutable_data();
  without_gil([&] {
    for (py::ssize_t row = 0; row < rows.size(); ++row) {
      self.write_chances(rows[row], std::span(out + (row * classes), classes));
    }
  });
  return result;
}

}  // namespace

void bind_box(py::module_& module) {
  module.attr("MAX_DIMENSION") = kMaxDimension;
  py::class_<Tracer>(module, "Tracer")
      .def(py::init(&make))
      .def_property("explored", &Tracer::explored, &Tracer::set_explored)
      .def("ask", ask)
      .def("tell", tell)
      .def("hold", for_each<&Tracer::hold>)
      .def("release", for_each<&Tracer::release>)
      .def("predict", predict)
      .def("chances", chances)
      .def("expected_error", &Tracer::expected_error, py::call_guard<py::gil_scoped_release>())
      .def("noise_rate", &Tracer::noise_rate, py::call_guard<py::gil_scoped_release>())
      .def(pickling<Tracer>());
}

}  // namespace s2learn::bindings
