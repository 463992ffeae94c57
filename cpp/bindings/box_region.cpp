#include "box_region.h"

#include <optional>

namespace s2learn::bindings {

namespace {

class PythonRegion final : public Region {
 public:
  PythonRegion(py::handle region, const Domain& domain) : Region(domain), region_(region) {
    const Array<double> held(region.attr("held"));
    require(held.size() == domain.dimension, "there must be one held value, or NaN, an axis");
    std::ranges::copy(view(held), held_.begin());
    const py::tuple walls(region.attr("walls"));
    require(walls.size() == 2, "walls are two arrays");
    const Array<double> normal_array(walls[0]);
    const Array<double> offsets(walls[1]);
    const Rows normals(normal_array, domain);
    require(offsets.size() == normals.size(), "there must be one offset a wall");
    for (py::ssize_t row = 0; row < normals.size(); ++row) {
      require(std::isfinite(view(offsets)[row]), "bad wall");
      walls_.push_back({normals[row], view(offsets)[row]});
    }
  }

  [[nodiscard]] bool is_whole() const override { return false; }

  [[nodiscard]] std::optional<double> held(int axis) const override {
    return std::isnan(held_[axis]) ? std::nullopt : std::optional(held_[axis]);
  }

  [[nodiscard]] std::vector<Wall> walls() const override { return walls_; }

  [[nodiscard]] std::vector<Place> settle(std::span<const Point> points) const override {
    if (points.empty()) return {};
    const py::gil_scoped_acquire gil;
    auto places = to_places(region_.attr("settle")(to_rows(points, domain())), domain());
    require(places.size() == points.size(), "there must be one place a point");
    return places;
  }

  [[nodiscard]] std::vector<Place> draw(std::size_t count, Random& random) const override {
    const py::gil_scoped_acquire gil;
    return to_places(region_.attr("draw")(count, random.next()), domain());
  }

  [[nodiscard]] std::optional<Point> first(
      const std::function<bool(const Point&)>& passes) const override {
    const py::gil_scoped_acquire gil;
    const Array<double> grid(region_.attr("grid"));
    const Rows rows(grid, domain());
    for (py::ssize_t row = 0; row < rows.size(); ++row) {
      if (passes(rows[row])) return rows[row];
    }
    return std::nullopt;
  }

 private:
  py::handle region_;
  Point held_{};
  std::vector<Wall> walls_;
};

}  // namespace

Array<double> to_rows(std::span<const Point> points, const Domain& domain) {
  const py::ssize_t columns = domain.dimension;
  Array<double> rows({std::ssize(points), columns});
  double* out = rows.mutable_data();
  for (const Point& x : points) out = std::copy_n(x.begin(), columns, out);
  return rows;
}

std::vector<Place> to_places(const py::object& arrays, const Domain& domain) {
  const py::tuple parts(arrays);
  require(parts.size() == 3, "places are three arrays");
  const Array<double> points(parts[0]);
  const Array<double> densities(parts[1]);
  const Array<double> draw_densities(parts[2]);
  const Rows rows(points, domain);
  require(densities.size() == rows.size() && draw_densities.size() == rows.size(),
          "there must be one density a point");
  std::vector<Place> places(rows.size());
  for (py::ssize_t row = 0; row < rows.size(); ++row) {
    const double density = view(densities)[row];
    const double drawn = view(draw_densities)[row];
    require(
        density >= 0 && drawn >= 0 && std::isfinite(density + drawn) && (drawn > 0 || density == 0),
        "bad density");
    places[row] = {rows[row], density, drawn};
  }
  return places;
}

std::unique_ptr<Region> to_region(const py::object& region, const Domain& domain) {
  if (region.is_none()) return std::make_unique<Region>(domain);
  return std::make_unique<PythonRegion>(region, domain);
}

}  // namespace s2learn::bindings
