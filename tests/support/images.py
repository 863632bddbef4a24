import io

import numpy as np
from PIL import Image

BLANK = np.full((150, 400), 255, np.uint8)


def saved(image, kind="PNG", **options):
    image = Image.fromarray(image) if isinstance(image, np.ndarray) else image
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()
