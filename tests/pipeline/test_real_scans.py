import numpy as np

from beltsort.captures.capture import open_capture
from beltsort.captures.tables import read_boxes, read_table
from beltsort.pipeline.offline import find_kernels

# The (line, sample) of each bean that can be made out in the scan; model-labelled.
BEANS = [
    *[(26, 83), (33, 66), (43, 97), (50, 54), (48, 80), (63, 92)],
    *[(85, 127), (89, 146), (79, 163), (100, 119), (109, 136), (106, 156)],
    *[(91, 56), (94, 74), (105, 67), (109, 83), (112, 55)],
    *[(142, 95), (150, 110), (160, 95)],
    *[(165, 52), (174, 41), (188, 52), (185, 62)],
    *[(173, 139), (172, 153), (184, 161), (190, 146)],
    *[(204, 84), (222, 89), (220, 105), (219, 119), (234, 81), (237, 95), (241, 108)],
]


def test_heaps_of_coffee_come_apart_into_beans(samples):
    kernels = list(find_kernels(open_capture(samples / "coffee")))
    found = np.array([(k.place.centroid_line, k.place.centroid_sample) for k in kernels])
    off_px = np.linalg.norm(found[:, None] - BEANS, axis=2).min(axis=0)
    assert (off_px < 4).sum() >= 32
    assert len(kernels) <= 38
    assert not any(kernel.flaw for kernel in kernels)
    heaps = np.array(
        [
            (found >= (box.first_line, box.first_sample)).all(axis=1)
            & (found <= (box.last_line, box.last_sample)).all(axis=1)
            for box in read_boxes(read_table(samples / "coffee" / "groups.csv"))
        ]
    )
    assert heaps.any(axis=1).all(), "a heap is empty"
    assert heaps.any(axis=0).all(), "something was found on the background"


def test_a_tightly_cropped_kernel_is_one_whole_kernel(samples):
    folder = samples / "maize-kernel"
    capture = open_capture(
        folder / "4-22-22_right_same_B73_top_00.hdr",
        white=folder / "white_reference_crop.hdr",
        dark=folder / "dark_reference_crop.hdr",
    )
    (kernel,) = find_kernels(capture)
    assert 700 < kernel.place.area_px < 900
    assert kernel.flaw is None


def test_a_real_scan_of_one_surface_holds_no_kernel_that_could_be_accepted(samples):
    assert all(kernel.flaw for kernel in find_kernels(open_capture(samples / "specim-raw")))
