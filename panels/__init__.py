"""What the designer sees: sidebar panels, lists and viewport overlays."""
