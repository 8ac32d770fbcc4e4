import stat
import zipfile

import pytest

from beltsort.captures import archive
from beltsort.captures.archive import unpack
from beltsort.captures.capture import open_capture
from beltsort.errors import CaptureError
from tests.captures.envi import reflectance, write_flat_capture


def zip_capture(tmp_path, extra=(), method=zipfile.ZIP_DEFLATED, slash="/"):
    header = write_flat_capture(tmp_path / "source")
    with zipfile.ZipFile(tmp_path / "upload.zip", "w", method) as packed:
        packed.writestr(f"tray{slash}", "")
        for path in sorted(header.parent.iterdir()):
            packed.writestr(slash.join(["tray", "capture", path.name]), path.read_bytes())
        for member, content in extra:
            packed.writestr(member, content)
    return tmp_path / "upload.zip"


def link():
    member = zipfile.ZipInfo("tray/link")
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return member


def assert_refused_untouched(upload, cause):
    before = set(upload.parent.rglob("*"))
    with pytest.raises(CaptureError, match=cause):
        unpack(upload, upload.parent / "out")
    assert set(upload.parent.rglob("*")) == before


@pytest.mark.parametrize("slash", ["/", "\\"])
def test_a_capture_zipped_on_any_system_unpacks_to_its_header(tmp_path, slash):
    upload = zip_capture(tmp_path, [("__MACOSX/tray/capture/._tray.hdr", "junk")], slash=slash)
    header = unpack(upload, tmp_path / "out")
    assert header == tmp_path / "out/tray/capture/tray.hdr"
    assert (reflectance(open_capture(header)) == 0.5).all()


@pytest.mark.parametrize("member", ["../up", "a\\..\\..\\up", "C:up", "a/" * 16 + "deep", link()])
def test_a_member_that_could_lead_elsewhere_is_refused(tmp_path, member):
    assert_refused_untouched(zip_capture(tmp_path, [(member, "source")]), "leads outside")


def test_a_member_with_an_absolute_name_is_refused(tmp_path):
    assert_refused_untouched(zip_capture(tmp_path, [(str(tmp_path / "up"), "")]), "leads outside")


@pytest.mark.parametrize(("count", "cause"), [(256, "263 members"), (25_000, "far over the limit")])
def test_too_many_members_are_refused(tmp_path, count, cause):
    assert_refused_untouched(zip_capture(tmp_path, [(str(n), "") for n in range(count)]), cause)


@pytest.mark.parametrize(
    ("limit", "cause"),
    [("MAX_UNPACKED_BYTES", "limit of 1 MB"), ("ANY_EXPANSION_BYTES", "200 times")],
)
def test_an_archive_that_expands_too_far_is_refused(tmp_path, monkeypatch, limit, cause):
    monkeypatch.setattr(archive, limit, 1 << 20)
    assert_refused_untouched(zip_capture(tmp_path, [("zeros", bytes(4 << 20))]), cause)


def test_compression_that_cannot_be_bounded_is_refused(tmp_path):
    assert_refused_untouched(zip_capture(tmp_path, method=zipfile.ZIP_BZIP2), "another method")


def test_an_upload_cut_short_is_refused(tmp_path):
    upload = zip_capture(tmp_path)
    upload.write_bytes(upload.read_bytes()[:-30])
    assert_refused_untouched(upload, "cannot be unpacked")
