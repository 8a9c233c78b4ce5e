"""Writes the CREATE TABLE statements of the tests of formats and connectors."""

# Cuts even a small file into many chunks, which four threads share.
SMALL_CHUNKS = ["--threads", "4", "--set", "weir.step.chunk-size=700b"]
ONE_ROW_STEPS = ["--set", "weir.step.size=1b"]


def table(name, columns, connector, options=()):
    pairs = {"connector": connector, **dict(options)}
    listed = ", ".join(f"'{key}' = '{value}'" for key, value in pairs.items())
    return f"CREATE TABLE {name} ({columns}) WITH ({listed});\n"


def files(name, columns, path, form="csv", options=()):
    return table(name, columns, "filesystem", {"path": path, "format": form, **dict(options)})


def read(weir, columns, content, *flags, form="csv", options=()):
    """Saves the content as the file `in` and selects all of it."""
    weir.write("in", content)
    return weir.run(files("t", columns, "in", form, options) + "SELECT * FROM t", *flags)


def values(result):
    return [tuple(row.values()) for row in result.rows]
