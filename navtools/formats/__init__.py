"""The asset file and the engine exports."""
