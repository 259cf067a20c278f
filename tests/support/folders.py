"""List the files that a command has left in a folder."""


def visible(folder):
    return sorted(
        f.relative_to(folder).as_posix()
        for f in folder.rglob("*")
        if f.is_file() and f.suffix != ".stamp"
    )
