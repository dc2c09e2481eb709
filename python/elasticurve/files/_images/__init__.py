"""Outlines from images: segmentation, tracing and sampling."""
