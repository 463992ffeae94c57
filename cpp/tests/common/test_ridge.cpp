#include <doctest/doctest.h>

#include <Eigen/LU>
#include <vector>

#include "s2learn/common/kernels.h"
#include "s2learn/common/ridge.h"

using namespace s2learn;

TEST_CASE("ridge matches the direct solution, on every instruction set and awkward size") {
  for (const std::string& set : instruction_sets()) {
    use_instruction_set(set);
    for (const int size : {1, 7, 8, 19}) {
      Ridge ridge(Vector::Constant(size, 0.5), 2, 2);
      Matrix a = 0.5 * Matrix::Identity(size, size);
      Matrix b = Matrix::Zero(size, 2);
      for (int step = 0; step < 40; ++step) {
        const Vector x = Vector::Random(size);
        CHECK(ridge.variance(x.data()) == doctest::Approx(x.dot(a.inverse() * x)));
        CHECK(ridge.variance_bound(x.data()) >= ridge.variance(x.data()) - 1e-12);
        ridge.learn(x.data(), step % 2, -3);
        a += 2 * x * x.transpose();
        b.col(step % 2) -= 3 * x;
      }
      CHECK((a * ridge.weights() - b).norm() < 1e-10);
      CHECK(ridge.inverse() == ridge.inverse().transpose());
    }
  }
  use_instruction_set(instruction_sets().front());
}

TEST_CASE("ridge learns many rows together as it does one by one") {
  const Matrix columns = Matrix::Random(8, 600);
  std::vector<Label> outputs(600);
  for (int row = 0; row < 600; ++row) outputs[row] = (row % 4) - 1;
  Ridge together(Vector::Constant(8, 0.5), 2, 3);
  together.learn(columns.data(), 1, 1);
  Ridge singly = together;
  together.learn_classes(Features(columns.data(), 600, 8), outputs);
  for (int row = 0; row < 600; ++row) {
    singly.learn_classes(Features(columns.col(row).data(), 1, 8), {&outputs[row], 1});
  }
  CHECK((together.weights() - singly.weights()).norm() < 1e-10);
  CHECK((together.inverse() - singly.inverse()).norm() < 1e-10);
}
