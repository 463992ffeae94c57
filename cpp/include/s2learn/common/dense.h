#pragma once

#include <Eigen/Core>

namespace s2learn {

using Index = Eigen::Index;
using Vector = Eigen::VectorXd;
using Matrix = Eigen::MatrixXd;
using VectorView = Eigen::Ref<const Vector>;

// One row a node. The caller owns it, and passes the same one to every call of a model.
template <class T>
using Rows = Eigen::Map<const Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>>;

// A paper's features are exact. An embedding is rough, so single precision halves its cost for
// free.
using Features = Rows<double>;
using Embedding = Rows<float>;

}  // namespace s2learn
