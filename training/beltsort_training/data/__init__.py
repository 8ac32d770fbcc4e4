"""Labelled kernels, from class folders, tables of boxes and tables of spectra."""
