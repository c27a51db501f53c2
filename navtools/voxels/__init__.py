"""Chunks of voxels: voxelising, faces, collision and search through free space."""
