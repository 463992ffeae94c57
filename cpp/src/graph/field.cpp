#include "s2learn/graph/field.h"

#include <algorithm>
#include <cmath>

namespace s2learn {

namespace {

constexpr int kSmoothingSteps = 3;
constexpr double kTemperature = 0.15;  // in the end
constexpr double kCovering = 20;       // answers, by which it has fallen to twice that

}  // namespace

Field::Field(std::span<const Node> widths) : classes_(widths, 1), failures_(widths, 1) {}

void Field::tell(const NodeRows& rows, std::span<const Label> labels) {
  classes_.learn(rows, labels);
  std::vector<Label> failed;
  for (const Label label : labels) failed.push_back(label == kNoAnswer ? 1 : 0);
  failures_.learn(rows, failed);
  answers_ += rows.size();
}

std::vector<double> Field::doubts(const NodeRows& rows, const Diffusion& diffusion,
                                  std::span<const Label> told) const {
  const Scores field = diffusion.smooth(classes_.scores(rows), told, kSmoothingSteps);
  std::vector<double> doubt(rows.size(), 1);
  if (failures_.classes() > 1) {
    const Scores failures = failures_.scores(rows);
    for (Index node = 0; node < rows.size(); ++node) {
      const double success = std::clamp(1.0 - (2 * failures(node, 1)), 0.01, 1.0);
      doubt[node] = success * success;
    }
  }
  const double youth = kCovering / static_cast<double>(answers_ + 1);
  const auto coldness = static_cast<float>(1 / (kTemperature * (1 + (youth * youth))));
  for (Index node = 0; node < rows.size(); ++node) {
    float first = 0;
    float second = 0;
    for (const float score : field.row(node)) {
      second = std::max(second, std::min(first, score));
      first = std::max(first, score);
    }
    doubt[node] *= std::exp(coldness * (second - first));
  }
  return doubt;
}

}  // namespace s2learn
