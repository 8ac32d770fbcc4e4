import pytest
from pydantic import ValidationError

from tests.acquisition.genicam.rig import settings_for


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"address": "Specim-FX17"}, "not a valid IPv4 address"),
        ({"exposure_ms": 2.5}, "longer than a line"),
        ({"full_scale": None}, "Mono16 needs `full_scale`"),
        ({"pixel_format": "Mono12"}, "never pass 4095"),
        ({"pixel_format": "Mono12p"}, "Mono12Packed"),
    ],
)
def test_settings_that_no_camera_could_take_are_refused(tmp_path, changes, complaint):
    with pytest.raises(ValidationError, match=complaint):
        settings_for(tmp_path, **changes)
