#include <algorithm>
#include <cmath>

#include "bindings.h"
#include "s2learn/box/chooser.h"
#include "s2learn/box/model.h"

namespace s2learn::bindings {

namespace {

// Chances take a column for every label up to the largest, so a stray one must not be huge.
constexpr Label kMaxClasses = 1 << 16;

// Rows of the unit cube, checked once and then read as Points.
class Rows {
 public:
  Rows(const Array<double>& points, const Domain& domain)
      : values_(view(points)), dimension_(domain.dimension) {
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

BoxModel make_model(const Array<std::int64_t>& steps, double noise) {
  require(steps.ndim() == 1 && steps.size() >= 1 && steps.size() <= kMaxDimension, "bad dimension");
  require(std::ranges::min(view(steps)) >= 0, "bad steps");
  Domain domain{static_cast<int>(steps.size()), {}};
  std::ranges::copy(view(steps), domain.steps.begin());
  return {domain, noise};
}

// Labels arrive as doubles, since a cast to integers would wrap a huge one into a valid one.
void tell(BoxModel& self, const Array<double>& points, const Array<double>& labels) {
  const Rows rows(points, self.domain());
  require(labels.ndim() == 1 && labels.size() == rows.size(), "there must be one label a point");
  std::vector<Answer> answers;
  for (const double label : view(labels)) {
    require(label >= kNoAnswer && label < kMaxClasses && label == std::floor(label), "bad label");
    answers.push_back({rows[std::ssize(answers)], static_cast<Label>(label)});
  }
  without_gil([&] { self.tell(answers); });
}

auto predict(const BoxModel& self, const Array<double>& points) {
  const Rows rows(points, self.domain());
  std::vector<Label> labels(rows.size());
  without_gil([&] {
    for (py::ssize_t row = 0; row < rows.size(); ++row) labels[row] = self.predict(rows[row]);
  });
  return to_array(labels);
}

auto chances(const BoxModel& self, const Array<double>& points) {
  const Rows rows(points, self.domain());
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

auto second_opinions(const BoxModel& self) {
  std::vector<Label> labels;
  std::vector<double> chances;
  without_gil([&] {
    for (const Answer& answer : self.answers()) {
      const Opinion opinion = self.tree().patch_at(answer.x).second_opinion(answer);
      labels.push_back(opinion.label);
      chances.push_back(opinion.chance);
    }
  });
  return py::make_tuple(to_array(labels), to_array(chances));
}

BoxChooser make_chooser(const BoxModel& model, std::uint64_t seed) {
  return without_gil([&] { return BoxChooser(model, seed); });
}

auto ask(BoxChooser& self, const BoxModel& model, std::size_t count) {
  // Only a box of integers ever runs out of points; any other would run out of memory.
  require(count <= kMaxNodes || self.domain().continuous_axis() < 0, "too many asks at once");
  const py::ssize_t columns = self.domain().dimension;
  std::vector<double> values;
  for (const Point& x : without_gil([&] { return self.ask(model, count); })) {
    values.insert(values.end(), x.begin(), x.begin() + columns);
  }
  return to_array(values).reshape({std::ssize(values) / columns, columns});
}

template <void (BoxChooser::*Verb)(const Point&)>
void for_each(BoxChooser& self, const Array<double>& points) {
  const Rows rows(points, self.domain());
  for (py::ssize_t row = 0; row < rows.size(); ++row) (self.*Verb)(rows[row]);
}

}  // namespace

void bind_box(py::module_& module) {
  module.attr("MAX_DIMENSION") = kMaxDimension;
  const py::call_guard<py::gil_scoped_release> release_gil;
  py::class_<BoxModel>(module, "BoxModel")
      .def(py::init(&make_model))
      .def("tell", tell)
      .def("predict", predict)
      .def("chances", chances)
      .def("expected_error", &BoxModel::expected_error, release_gil)
      .def("chance_of_missing", &BoxModel::chance_of_missing, release_gil)
      .def("second_opinions", second_opinions)
      .def("noisy", [](const BoxModel& self) { return self.noise().likely(); })
      .def("noise_rate", &BoxModel::noise_rate, release_gil)
      .def(pickling<BoxModel>());
  py::class_<BoxChooser>(module, "BoxChooser")
      .def(py::init(&make_chooser))
      .def("set_negligible_gain", &BoxChooser::set_negligible_gain)
      .def("boundary_gain", &BoxChooser::boundary_gain, release_gil)
      .def("ask", ask)
      .def("update", &BoxChooser::update, release_gil)
      .def("hold", for_each<&BoxChooser::hold>)
      .def("release", for_each<&BoxChooser::release>)
      .def(pickling<BoxChooser>());
}

}  // namespace s2learn::bindings
