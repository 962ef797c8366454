"""The example notebook runs, from its DataFrame to its figure."""

import json
from xml.etree import ElementTree

import pytest

from tests.docs.manual import ROOT


def test_the_notebook_ends_in_a_map_of_trusted_neighbours(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    notebook, names = json.loads((ROOT / "examples/from-dataframe-to-figure.ipynb").read_text("utf-8")), {}
    with pytest.warns(UserWarning, match="neighbours are chance"):
        for cell in notebook["cells"]:
            if cell["cell_type"] == "code":
                exec("".join(cell["source"]), names)
    labels = {node.text for node in ElementTree.parse("map.svg").iterfind(".//{*}text")}
    assert labels == {*names["words"], *names["trusted"]} >= {"exceptions", "classes"}
    assert names["figure"]._repr_svg_() == (tmp_path / "map.svg").read_text("utf-8")
