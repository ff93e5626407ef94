import shutil
import subprocess
from base64 import b64encode
from io import BytesIO
from xml.etree import ElementTree

import numpy as np
import pytest
from awkward_charts import CHARTS
from PIL import Image

from reportgen.figures import draw
from reportgen.figures.pictures import PNG_DPI, SINGLE, Picture
from reportgen.render.pdf import print_pdf


def pixels_of(chart, image_format):
    """As grey levels. An SVG is drawn by WeasyPrint and Poppler, which share nothing with the PNG."""
    (file,) = draw([Picture(chart, SINGLE)], image_format)
    if image_format == "svg":
        width, height = ElementTree.fromstring(file).get("viewBox").split()[2:]
        style = f"@page {{ size: {width}pt {height}pt; margin: 0 }} * {{ margin: 0 }} img {{ float: left }}"
        source = f"data:image/svg+xml;base64,{b64encode(file).decode()}"
        page = f'<html lang="en"><style>{style}</style><img alt="A chart" src="{source}">'
        command = ["pdftoppm", "-png", "-singlefile", "-r", str(PNG_DPI), "-"]
        file = subprocess.run(command, input=print_pdf(page, None), capture_output=True, check=True).stdout
    return np.asarray(Image.open(BytesIO(file)).convert("L").resize((85, 50), Image.Resampling.BOX), float)


@pytest.mark.skipif(not shutil.which("pdftoppm"), reason="needs Poppler")
@pytest.mark.parametrize("name", ["territories", "not finite", "3 long bars", "crowded names"])
def test_the_svg_and_the_png_show_the_same(name):
    svg, png = pixels_of(CHARTS[name], "svg"), pixels_of(CHARTS[name], "png")
    assert np.corrcoef(svg.ravel(), png.ravel())[0, 1] > 0.9
