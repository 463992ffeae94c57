#include "s2learn/graph/field.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "s2learn/common/kernels.h"

namespace s2learn {

namespace {

constexpr Label kMostClasses = 65536;
constexpr int kSmoothingSteps = 3;
constexpr double kTemperature = 0.15;  // in the end
constexpr double kCovering = 20;       // answers, by which it has fallen to twice that

}  // namespace

Field::Field(Index rank) {
  require(rank > 0 && rank % 8 == 0, "the rank must be a multiple of eight");
  classes_ = Ridge(Vector::Ones(rank), 1, 0);
  failures_ = Ridge(Vector::Ones(rank), 1, 2);
}

void Field::check(const Features& features) const {
  require(features.cols() == classes_.size(), "the features have the wrong shape");
}

void Field::tell(const Features& features, std::span<const Label> labels) {
  check(features);
  require(features.rows() == std::ssize(labels), "every node needs a label");
  std::vector<Label> answered;
  for (const Label label : labels) {
    require(label >= kNoAnswer && label < kMostClasses, "bad label");
    answered.push_back(label == kNoAnswer ? 0 : 1);
  }
  for (const Label label : labels) {
    while (weights().cols() <= label) classes_.add_output();
  }
  classes_.learn_classes(features, labels);
  failures_.learn_classes(features, answered);
  answers_ += features.rows();
}

std::vector<double> Field::leverages(const Features& features) const {
  check(features);
  std::vector<double> result(features.rows());
  for (Index row = 0; row < features.rows(); ++row) {
    result[row] = classes_.variance(features.row(row).data());
  }
  return result;
}

std::vector<double> Field::doubts(const Features& features, const Diffusion& diffusion,
                                  std::span<const Label> told) const {
  check(features);
  const Index classes = weights().cols();
  Matrix outputs(weights().rows(), classes + 1);  // side by side, so that one pass serves all
  outputs << weights(), failures_.weights().col(0);
  Scores field(features.rows(), classes);
  std::vector<double> doubt(features.rows());
  Vector scores(outputs.cols());
  for (Index node = 0; node < features.rows(); ++node) {
    kernels().multiply_transposed(outputs.data(), features.row(node).data(), scores.data(),
                                  outputs.rows(), outputs.cols());
    field.row(node) = scores.head(classes).cast<float>();
    const double success = std::clamp(1 - (2 * scores[classes]), 0.01, 1.0);
    doubt[node] = success * success;
  }
  field = diffusion.smooth(std::move(field), told, kSmoothingSteps);

  const double youth = kCovering / static_cast<double>(answers_ + 1);
  const auto coldness = static_cast<float>(1 / (kTemperature * (1 + (youth * youth))));
  for (Index node = 0; node < features.rows(); ++node) {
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
