"""Settings, Tools and Cancel."""
