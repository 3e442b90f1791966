"""Writing small files, and comparing what is read from them."""

import numpy as np

from winnowlab.data.loading.like import load_like_with_table
from winnowlab.data.loading.load import load


def saved(folder, content, name="data.csv"):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read(folder, content, name="data.csv", **options):
    return load(saved(folder, content, name), **options)


def columns(data):
    """Each feature's cells by its name: numbers or labels, and None where missing."""
    return {
        name: [
            None if np.isnan(cell) else data.labels[at][int(cell)] if at in data.labels else cell
            for cell in data.values.to_columns()[at].tolist()
        ]
        for at, name in enumerate(data.names)
    }


def classes(data):
    return [data.target.classes[number] for number in data.y]


def content(data):
    return columns(data), classes(data)


def set_aside(data):
    return {one.name: one.reason for one in data.bystanders if one.reason != "target"}


def load_like(*arguments, **options):
    return load_like_with_table(*arguments, **options)[0]
