from beltsort.acquisition.shutter import Shutter
from beltsort.errors import CameraError


class Camera:
    has_shutter = True

    def __init__(self):
        self.moves = []

    def close_shutter(self):
        self.moves.append("close")
        raise CameraError("the shutter cannot be moved")

    def open_shutter(self):
        self.moves.append("open")


def test_a_shutter_opens_again_when_nobody_asks_any_more_even_if_closing_failed():
    shutter, camera = Shutter(), Camera()
    shutter.until_ns = 3
    for now_ns in range(6):
        shutter.move(camera, now_ns)
        assert camera.moves == ["close", "open"][: 1 + (now_ns >= 3)]
