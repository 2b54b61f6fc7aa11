from rocwise._core.errors import RowError


def locate(table, row, column=None):
    """The place that an error about this row names, such as "line 6" or "cell B122"."""
    message = str(table.explain(RowError("argument", row, "a fault", ""), column))
    return message.removeprefix(f"{table.origins[0].reader.file.name}, ").partition(": ")[0]
