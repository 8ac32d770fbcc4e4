from pathlib import Path

import pytest

from beltsort.config import load_config
from beltsort.errors import ConfigError

MANUAL = (Path(__file__).parents[1] / "docs" / "configuration.md").read_text()
EXAMPLE = MANUAL.split("```toml\n")[1].split("```")[0]


@pytest.fixture
def load(tmp_path):
    def load(text=EXAMPLE, encoding="utf-8", **environment):
        path = tmp_path / "line.toml"
        path.write_bytes(text.encode(encoding))
        return load_config(path, environment)

    return load


def test_the_manuals_example_loads_with_paths_beside_the_file(load, tmp_path):
    config = load()
    assert config.line.state_dir == tmp_path / "state"
    assert config.model.path == tmp_path / "models" / "almonds"
    assert (config.actuator.kind, config.actuator.unit_id) == ("modbus", 1)
    assert config.budget_s == pytest.approx(0.498)


def test_a_bom_and_crlf_make_no_difference(load):
    assert load(EXAMPLE.replace("\n", "\r\n"), "utf-8-sig") == load()


@pytest.mark.parametrize(
    "variable", ["BELTSORT_ACTUATOR_FIRST_COIL", "BELTSORT_ACTUATOR__FIRST_COIL"]
)
def test_a_variable_overrides_the_file(load, variable):
    assert load(**{variable: "16"}).actuator.first_coil == 16


def test_variables_that_name_no_section_are_left_alone(load):
    assert load(BELTSORT_SAMPLES="/data", BELTSORT_SAMPLES_DIR="/data") == load()


def test_a_misspelt_variable_is_named(load):
    with pytest.raises(ConfigError, match=r"`api.prot` \(set by BELTSORT_API_PROT\) is not a"):
        load(BELTSORT_API_PROT="9")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("valve_delay_ms", "valve_dealy_ms", "`actuator.valve_dealy_ms` is not a setting"),
        ("[api]", "[API]", "`API` is not a setting"),
        ('"modbus"', '"Modbus"', "`actuator.kind` is 'Modbus': choose from"),
        ('kind = "external"', "", "`source.kind` is missing"),
        ("distance_mm = 150", "", "`actuator.distance_mm` is missing"),
        ("belt_speed_mm_s = 300", "belt_speed_mm_s = nan", "`line.belt_speed_mm_s`"),
        ("belt_speed_mm_s = 300", "belt_speed_mm_s = 300,5", "not valid TOML"),
        ("valve_delay_ms = 2", "valve_delay_ms = 500", "before a valve can open"),
        ("tcp://127.0.0.1:5555", "127.0.0.1:5555", "must be tcp://HOST:PORT"),
        ("tcp://127.0.0.1:5555", "tcp://0.0.0.0:5555", "beyond loopback"),
        ("tcp://127.0.0.1:5555", "tcp://127.0.0.1.example:5555", "beyond loopback"),
    ],
)
def test_a_fault_is_refused_with_file_and_key(load, old, new, cause):
    with pytest.raises(ConfigError, match=rf"line\.toml.*{cause}"):
        load(EXAMPLE.replace(old, new))


def test_keys_allow_an_endpoint_beyond_loopback(load):
    config = load(BELTSORT_SOURCE_ENDPOINT="tcp://0.0.0.0:5555", BELTSORT_SOURCE_KEYS="keys")
    assert not config.source.local


def test_a_file_that_is_no_config_is_refused(load, tmp_path):
    with pytest.raises(ConfigError, match="save it as UTF-8"):
        load(encoding="utf-16")
    with pytest.raises(ConfigError, match="larger than 1 MB"):
        load("#" * 2_000_000)
    with pytest.raises(ConfigError, match="cannot be read"):
        load_config(tmp_path / "absent.toml")
