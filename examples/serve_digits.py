"""Label scikit-learn's 1,797 digits in a browser. It needs the extra s2learn[serve]."""

import argparse
from pathlib import Path

from matplotlib.image import imsave
from sklearn.datasets import load_digits

from s2learn import TableActiveClassifier
from s2learn.web import serve


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=Path("digits"), help="for all its files")
    parser.add_argument("--port", type=int, default=0)
    options = parser.parse_args()

    digits, images = load_digits(), options.folder / "images"
    images.mkdir(parents=True, exist_ok=True)
    for row, pixels in enumerate(digits.images):
        if not (path := images / f"{row}.png").exists():
            imsave(path, pixels.repeat(4, 0).repeat(4, 1), cmap="gray_r")
    journal = options.folder / "digits.db"
    TableActiveClassifier(digits.data, classes=range(10), journal=journal).close()
    serve(journal, images=images, port=options.port)


if __name__ == "__main__":
    main()
