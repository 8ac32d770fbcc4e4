"""What a careful engineer would write in an afternoon: the whole scan in memory, textbook tools."""

import numpy as np
import spectral
from scipy import ndimage
from skimage.feature import peak_local_max
from skimage.filters import threshold_otsu
from skimage.segmentation import watershed


def mean_spectra(header):
    """The centroid and the mean reflectance of each kernel in a Lumo capture."""
    scan, white, dark = (
        np.asarray(spectral.envi.open(header.with_name(prefix + header.name)).load())
        for prefix in ("", "WHITEREF_", "DARKREF_")
    )
    white, dark = white.mean(axis=0), dark.mean(axis=0)
    reflectance = scan - dark
    reflectance /= np.maximum(white - dark, 1)
    brightness = reflectance.mean(axis=2)
    mask = ndimage.binary_opening(brightness > threshold_otsu(brightness))
    depth = ndimage.distance_transform_edt(mask)
    markers = np.zeros(mask.shape, int)
    peaks = peak_local_max(depth, min_distance=14, threshold_abs=2)
    markers[*peaks.T] = np.arange(1, len(peaks) + 1)
    labels = watershed(-depth, markers, mask=mask)
    centroids, spectra = [], []
    for label, box in enumerate(ndimage.find_objects(labels), 1):
        inside = labels[box] == label
        centroids.append(np.argwhere(inside).mean(axis=0) + np.array([box[0].start, box[1].start]))
        spectra.append(reflectance[box][inside].mean(axis=0))
    return np.array(centroids), np.array(spectra)
