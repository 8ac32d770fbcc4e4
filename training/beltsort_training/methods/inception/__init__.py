"""The 3D Inception-ResNet family, and the selection of its bands."""
