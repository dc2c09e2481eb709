"""The learned backend: networks, model files and inference."""

from ..._base.optional import import_optional


def import_dependencies() -> None:
    """Call it before importing any module here but ``backend``, for a clear ImportError."""
    import_optional("torch", "learn")
    import_optional("safetensors", "learn")
