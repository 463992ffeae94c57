"""Label all of scikit-learn's 1,797 digits from a few answers, and show which were asked."""

import argparse

from matplotlib.figure import Figure
from sklearn.datasets import load_digits
from sklearn.manifold import TSNE

from s2learn import GraphActiveClassifier, knn_graph, plot


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--budget", type=int, default=50, help="the number of answers")
    parser.add_argument("--output", default="label_digits.png")
    options = parser.parse_args()

    images, digits = load_digits(return_X_y=True)
    graph = knn_graph(images)
    learners = {}
    for method in ("auto", "random"):
        learner = GraphActiveClassifier(graph, method=method, random_state=0)
        learners[method] = learner.run(lambda row: digits[row], options.budget)
        print(f"{method:<7} {learner.score(y=digits):.1%} right after {options.budget} answers")

    figure = Figure(figsize=(12, 6), layout="constrained")
    left, right = figure.subfigures(1, 2)
    left.suptitle(f"{learners['auto'].score(y=digits):.1%} right; asked nodes are bold")
    plot.graph(
        learners["auto"],
        left.subplots(),
        positions=TSNE(max_iter=400, random_state=0).fit_transform(images),
    )
    right.suptitle("What was asked, in order")
    for place, row in enumerate(learners["auto"].history_["node"][:50]):
        ax = right.add_subplot(5, 10, place + 1, title=str(digits[row]), xticks=[], yticks=[])
        ax.imshow(images[row].reshape(8, 8), cmap="Greys")
    figure.savefig(options.output, dpi=110)
    print(f"Saved {options.output}")


if __name__ == "__main__":
    main()
