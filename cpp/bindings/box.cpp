#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>

#include "bindings.h"
#include "box_region.h"
#include "s2learn/box/chooser.h"
#include "s2learn/box/model.h"
#include "s2learn/box/volume_draws.h"

namespace s2learn::bindings {

namespace {

// Chances take a column for every label up to the largest, so a stray one must not be huge.
constexpr Label kMaxClasses = 1 << 16;

BoxModel make_model(const Array<std::int64_t>& steps, double noise, const Array<bool>& options,
                    const Array<bool>& skew, const py::object& probes, double level) {
  require(steps.ndim() == 1 && steps.size() >= 1 && steps.size() <= kMaxDimension, "bad dimension");
  require(options.size() == steps.size() && skew.size() == steps.size(), "bad kinds of axis");
  Domain domain{static_cast<int>(steps.size())};
  for (int axis = 0; axis < domain.dimension; ++axis) {
    domain.steps[axis] = view(steps)[axis];
    domain.options[axis] = view(options)[axis];
    domain.skew[axis] = view(skew)[axis];
    require(domain.steps[axis] >= (domain.options[axis] ? 1 : 0), "bad steps");
  }
  return {domain,
          noise,
          {},
          probes.is_none() ? std::vector<Place>{} : to_places(probes, domain),
          std::isnan(level) ? std::nullopt : std::optional(level)};
}

// Labels arrive as doubles, since a cast to integers would wrap a huge one into a valid one.
void tell(BoxModel& self, const Array<double>& points, const Array<double>& labels,
          const Array<double>& margins) {
  const Rows rows(points, self.domain());
  require(labels.ndim() == 1 && labels.size() == rows.size(), "there must be one label a point");
  require(margins.ndim() == 2 && margins.shape(0) == rows.size(),
          "there must be a row of margins a point");
  const py::ssize_t limits = margins.shape(1);
  std::vector<Answer> answers;
  for (const double label : view(labels)) {
    require(label >= kNoAnswer && label < kMaxClasses && label == std::floor(label), "bad label");
    const auto own = view(margins).subspan(answers.size() * limits, limits);
    answers.push_back(
        {rows[std::ssize(answers)], static_cast<Label>(label), {own.begin(), own.end()}});
  }
  interruptibly([&] { self.tell(answers); });
}

auto predict(const BoxModel& self, const Array<double>& points) {
  const Rows rows(points, self.domain());
  std::vector<Label> labels(rows.size());
  interruptibly([&] {
    for_each_row(rows.size(), [&](Index row) { labels[row] = self.predict(rows[row]); });
  });
  return to_array(labels);
}

template <class Write>
auto table(const BoxModel& self, const Array<double>& points, py::ssize_t columns,
           const Write& write) {
  const Rows rows(points, self.domain());
  Array<double> result({rows.size(), columns});
  double* out = result.mutable_data();
  interruptibly([&] {
    for_each_row(rows.size(),
                 [&](Index row) { write(rows[row], std::span(out + (row * columns), columns)); });
  });
  return result;
}

auto chances(const BoxModel& self, const Array<double>& points, const Array<double>& weights) {
  return table(self, points, self.class_count(),
               [&, given = view(weights)](const Point& x, std::span<double> out) {
                 self.write_chances(x, out, given);
               });
}

auto fitted_chances(const BoxModel& self, const Array<double>& points) {
  return table(self, points, self.class_count(),
               [&](const Point& x, std::span<double> out) { self.write_fitted_chances(x, out); });
}

template <void (BoxModel::*Write)(const Point&, std::span<double>) const>
auto by_limit(const BoxModel& self, const Array<double>& points) {
  return table(self, points, static_cast<py::ssize_t>(self.limit_count()),
               [&](const Point& x, std::span<double> out) { (self.*Write)(x, out); });
}

auto second_opinions(const BoxModel& self) {
  std::vector<Label> labels;
  std::vector<double> chances;
  std::vector<double> agreements;
  interruptibly([&] {
    for (const Answer& answer : self.answers()) {
      const Opinion opinion = self.tree().patch_at(answer.x).second_opinion(answer);
      labels.push_back(opinion.label);
      chances.push_back(opinion.chance);
      agreements.push_back(opinion.agreement);
    }
  });
  return py::make_tuple(to_array(labels), to_array(chances), to_array(agreements));
}

double expected_error(const BoxModel& self, const py::object& region) {
  const auto where = to_region(region, self.domain());
  return interruptibly([&] { return self.expected_error(*where); });
}

auto volume_draws(const BoxModel& self, const Array<double>& points, const Array<double>& weights,
                  const Array<double>& widenings) {
  const Rows rows(points, self.domain());
  std::vector<Point> all(rows.size());
  for (py::ssize_t row = 0; row < rows.size(); ++row) all[row] = rows[row];
  const Matrix volumes =
      interruptibly([&] { return draw_volumes(self, all, view(weights), view(widenings)); });
  return Array<double>({volumes.cols(), volumes.rows()}, volumes.data());
}

BoxChooser make_chooser(const BoxModel& model, std::uint64_t seed, bool balanced) {
  return interruptibly(
      [&] { return BoxChooser(model, seed, balanced ? Goal::kBalanced : Goal::kAccuracy); });
}

double boundary_gain(BoxChooser& self, const BoxModel& model, const py::object& region) {
  const auto where = to_region(region, model.domain());
  return interruptibly([&] { return self.boundary_gain(model, *where); });
}

auto ask(BoxChooser& self, const BoxModel& model, const py::object& region, std::size_t count) {
  // Only a grid ever runs out of points; any other box would run out of memory.
  require(count <= kMaxNodes || self.domain().continuous_axis() < 0, "too many asks at once");
  const auto where = to_region(region, model.domain());
  return to_rows(interruptibly([&] { return self.ask(model, *where, count); }), self.domain());
}

template <void (BoxChooser::*Verb)(const Point&)>
void for_each(BoxChooser& self, const Array<double>& points) {
  const Rows rows(points, self.domain());
  for (py::ssize_t row = 0; row < rows.size(); ++row) (self.*Verb)(rows[row]);
}

}  // namespace

void bind_box(py::module_& module) {
  module.attr("MAX_DIMENSION") = kMaxDimension;
  module.attr("OPTION_GAP") = Metric::kOptionGap;
  const py::call_guard<py::gil_scoped_release> release_gil;
  py::class_<BoxModel>(module, "BoxModel")
      .def(py::init(&make_model))
      .def("tell", tell)
      .def("predict", predict)
      .def("chances", chances)
      .def("fitted_chances", fitted_chances)
      .def("margins", by_limit<&BoxModel::write_margins>)
      .def("limit_chances", by_limit<&BoxModel::write_limit_chances>)
      .def("class_shares", [](const BoxModel& self) { return to_array(self.class_shares()); })
      .def("volume_draws", volume_draws)
      .def("expected_error", expected_error)
      .def("hidden_share", &BoxModel::hidden_share, release_gil)
      .def("chance_of_missing", &BoxModel::chance_of_missing, release_gil)
      .def("second_opinions", second_opinions)
      .def("noisy", [](const BoxModel& self) { return self.noise().likely(); })
      .def("noise_rate", &BoxModel::noise_rate, release_gil)
      .def(pickling<BoxModel>());
  py::class_<BoxChooser>(module, "BoxChooser")
      .def(py::init(&make_chooser))
      .def("set_negligible_gain", &BoxChooser::set_negligible_gain)
      .def("boundary_gain", boundary_gain)
      .def("ask", ask)
      .def("update", &BoxChooser::update, release_gil)
      .def("hold", for_each<&BoxChooser::hold>)
      .def("release", for_each<&BoxChooser::release>)
      .def(pickling<BoxChooser>());
}

}  // namespace s2learn::bindings
