"""The columns of a long edge list, read by pandas if every line is plainly numbers."""

from io import BytesIO

import numpy as np
import pandas as pd

CHUNK = 2**18  # bytes that stay in the cache


def plain_numbers(lines: bytes, separator: str, width: int) -> pd.DataFrame | None:
    """None unless each cell is a number without a sign, and a column of integers has nothing else.

    Anything that a spreadsheet or a typist might mean otherwise, such as 007, is not plain.
    """
    if lines.translate(None, f"0123456789.e+-\r\n{separator}".encode()):
        return None
    codes = np.frombuffer(lines, np.uint8)
    for start in range(0, len(codes), CHUNK):
        part = codes[start : start + CHUNK + 2]
        opens = (part[:-2] == ord("\n")) | (part[:-2] == ord(separator))
        digit = part - np.uint8(ord("0")) < 10
        if (opens & (~digit[1:-1] | ((part[1:-1] == ord("0")) & digit[2:]))).any():
            return None
    numbers = pd.read_csv(BytesIO(lines), sep=separator, header=None, na_filter=False)
    plain = numbers.shape[1] == width and all(dtype.kind in "if" for dtype in numbers.dtypes)
    return numbers if plain else None
