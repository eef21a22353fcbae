"""Turns a state folder into one that a power cut could have left, from disk_shim.c's notes.

It trusts nothing but syncs: a file's makes its bytes safe, and only its folder's makes its name
safe. Of the rest, either all is lost, or each folder, size and page takes its own chance.
"""

import os
import random
import shutil
import stat
from pathlib import Path

PAGE = 4096

# A name's mode and inode.
Listing = dict[str, tuple[int, int]]


def present_listing(folder: Path) -> Listing:
    found = {path.name: path.lstat() for path in folder.glob("*")}
    return {name: (status.st_mode, status.st_ino) for name, status in found.items()}


def listing_path(disk: Path, name: Path) -> Path:
    return disk / f"%{name}".replace("/", "%")


def content_of(path: Path) -> bytes:
    return path.read_bytes() if path.exists() else b""


class PowerCut:
    def __init__(self, state: Path, disk: Path, draw: random.Random | None) -> None:
        self.state, self.disk, self.draw = state, disk, draw or random.Random()
        self.luck = (
            draw.choice([0, 0.5]) if draw else 0
        )  # the chance of each thing that was not synced

    def listing(self, name: Path) -> Listing:
        if self.draw.random() < self.luck:
            return present_listing(self.state / name)
        rows = map(str.split, content_of(listing_path(self.disk, name)).decode().splitlines())
        return {child: (int(mode), int(inode)) for mode, inode, child in rows}

    def content(self, name: Path, inode: int) -> bytes:
        safe = content_of(self.disk / str(inode))
        pinned = self.disk / f"{inode}.now"
        now = content_of(pinned if pinned.exists() else self.state / name)
        if now == safe or not self.luck:
            return safe
        sizes = sorted([len(safe), len(now)])
        size = self.draw.choice([*sizes, self.draw.randint(*sizes)])
        left = bytearray(safe.ljust(size, b"\0"))
        for start in range(0, min(size, len(now)), PAGE):
            if self.draw.random() < self.luck:
                page = now[start : start + PAGE]
                left[start : start + len(page)] = page
        return bytes(left[:size])

    def rebuild(self, name: Path, root: Path) -> None:
        (root / name).mkdir(mode=0o700)
        for child, (mode, inode) in sorted(self.listing(name).items()):
            old, new = self.state / name / child, root / name / child
            if stat.S_ISDIR(mode):
                self.rebuild(name / child, root)
            elif stat.S_ISREG(mode):
                new.write_bytes(self.content(name / child, inode))
            elif old.is_symlink():
                new.symlink_to(os.readlink(old))


def note_as_safe(state: Path, disk: Path, name: Path) -> None:
    listing = present_listing(state / name)
    rows = (f"{mode} {inode} {child}\n" for child, (mode, inode) in listing.items())
    listing_path(disk, name).write_text("".join(rows))
    for child, (mode, inode) in listing.items():
        if stat.S_ISDIR(mode):
            note_as_safe(state, disk, name / child)
        elif stat.S_ISREG(mode):
            shutil.copyfile(state / name / child, disk / str(inode))
            os.link(state / name / child, disk / f"{inode}.now")


def cut_power(state: Path, disk: Path, draw: random.Random | None) -> None:
    """No process may be using the folder."""
    left = state.with_name("left")
    PowerCut(state, disk, draw).rebuild(Path(), left)
    shutil.rmtree(state)
    shutil.rmtree(disk)
    left.rename(state)
    disk.mkdir()
    note_as_safe(state, disk, Path())
