"""Small pictures for tests."""

import base64
import hashlib
import io

from PIL import Image


def drawn(colour, kind="png"):
    Image.new("RGB", (8, 6), colour).save(file := io.BytesIO(), kind)
    return file.getvalue()


def digest(content):
    return hashlib.sha256(content).hexdigest()


def encoded(content):
    return base64.b64encode(content).decode()


def data_url(content):
    return f"data:image/png;base64,{encoded(content)}"


RED, BLUE = drawn("red"), drawn("blue")
