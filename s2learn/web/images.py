"""The one folder from which files are served."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

ENDINGS = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".bmp", ".svg")


@dataclass(frozen=True)
class Images:
    folder: Path

    @classmethod
    def within(cls, folder: Path) -> "Images":
        if not folder.is_dir():
            raise NotADirectoryError(f"{folder}: there is no such folder of images")
        return cls(folder.resolve())

    def file(self, name: str) -> Path | None:
        """The image of this name, if it lies inside the folder once all links are followed."""
        try:
            path = (self.folder / name.replace("\\", "/")).resolve()
            inside = path.is_relative_to(self.folder) and path.suffix.lower() in ENDINGS
            return path if inside and path.is_file() else None
        except (OSError, ValueError, RuntimeError):  # a name that no file can have, or a loop
            return None

    def name_for(self, node: str, cells: Iterable[str]) -> str | None:
        """That of the image which a cell names, or else of the one that is named after the node."""
        names = [cell for cell in [*cells, node] if cell.lower().endswith(ENDINGS)]
        names += [node + ending for ending in (*ENDINGS, *map(str.upper, ENDINGS))]
        found = next(filter(None, map(self.file, names)), None)
        return None if found is None else found.relative_to(self.folder).as_posix()
