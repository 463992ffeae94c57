"""Label all of scikit-learn's 1,797 digits from a few answers, and show what is still in doubt."""

import argparse

from matplotlib.figure import Figure
from sklearn.datasets import load_digits

from s2learn import TableActiveClassifier, plot


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--budget", type=int, default=50, help="the number of answers")
    parser.add_argument("--output", default="label_digits.png")
    options = parser.parse_args()

    images, digits = load_digits(return_X_y=True)
    for method in ("random", "auto"):
        learner = TableActiveClassifier(images, method=method, random_state=0)
        accuracy = learner.run(lambda row: digits[row], options.budget).score(y=digits)
        print(f"{method:<7} {accuracy:.1%} right after {options.budget} answers")

    figure = Figure(figsize=(11, 5.8), layout="constrained")
    left, right = figure.subplots(1, 2)
    plot.graph(learner, left, legend=False)
    left.set_title(f"{accuracy:.1%} right after {options.budget} answers, which are bold")
    plot.doubt(learner, right).set_title("What is still in doubt")
    figure.savefig(options.output, dpi=100)
    print(f"Saved {options.output}")


if __name__ == "__main__":
    main()
