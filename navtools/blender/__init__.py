"""The scene in and out: geometry, properties, nav objects, handlers and the job timer."""
