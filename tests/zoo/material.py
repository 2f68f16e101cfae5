"""The photos, sentences, print and speech that the models' inputs are made of."""

import math
import shutil
import subprocess
import tempfile
from importlib.resources import files
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

SENTENCES = [
    "The film was a delight from its first minute to its last.",
    "Dull.",
    "I waited an hour for a bowl of cold soup, and nobody said that they were sorry.",
    "What a lovely morning!",
    "The battery lasts for two days, which is far more than I had hoped for.",
    "It broke within a week.",
    "She plays the part with warmth and wit, although the script gives her little to do.",
    "Nothing about this hotel makes me want to come back.",
    "The train to Lisbon leaves at 9:40 from platform 12.",
    "Not bad at all.",
    "Water boils at a lower temperature on a mountain, because the air is thinner there.",
    "The ending is so predictable that half of the audience left before it.",
    "Thank you for the quick and friendly help.",
    "Is this really the best that they could do?",
    "A quiet, patient book that rewards every hour you give it.",
    "The manual is confusing, the buttons stick, and the screen is too dark to read outdoors.",
]

PHOTOS = {
    "skimage": ["data/astronaut.png", "data/chelsea.png", "data/coffee.png", "data/rocket.jpg"]
    + ["data/motorcycle_left.png", "data/camera.png"],
    "sklearn": ["datasets/images/china.jpg", "datasets/images/flower.jpg"],
}


def photo_crops(count: int) -> list[Image.Image]:
    """The whole photos come first, and then ever smaller parts around their middles."""
    photos = [
        Image.open(str(files(package) / name)).convert("RGB")
        for package, names in PHOTOS.items()
        for name in names
    ]
    crops = []
    for number in range(count):
        depth, index = divmod(number, len(photos))
        width, height = photos[index].size
        margin = (1 - 0.75**depth) / 2
        box = (width * margin, height * margin, width * (1 - margin), height * (1 - margin))
        crops.append(photos[index].crop(box))
    return crops


def printed(lines: list[str], size: tuple[int, int], font_size: int, dark: bool) -> Image.Image:
    paper, ink = ("#1c2740", "#f0e8c8") if dark else ("#f4f1ea", "#202020")
    page = Image.new("RGB", size, paper)
    font, corner = ImageFont.load_default(font_size), (font_size // 4, font_size // 4)
    ImageDraw.Draw(page).multiline_text(corner, "\n".join(lines), ink, font, spacing=font_size)
    return page


def speech(text: str, rate: int) -> np.ndarray:
    """The text as espeak-ng says it, between -1 and 1."""
    from scipy.io import wavfile
    from scipy.signal import resample_poly

    if not shutil.which("espeak-ng"):
        raise FileNotFoundError("espeak-ng speaks this model's inputs. Install your system's.")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "speech.wav"
        subprocess.run(["espeak-ng", "-v", "en-us", "-s", "150", "-w", file, text], check=True)
        own_rate, sound = wavfile.read(file)
    common = math.gcd(rate, own_rate)
    return resample_poly(sound / 32768, rate // common, own_rate // common).astype(np.float32)
