"""What the designer does: thin verbs, one file per subject."""
